-- +goose Up
-- modify "permits" table
ALTER TABLE "permits" ADD COLUMN "grant_id" text NOT NULL DEFAULT '' COLLATE "C";
-- create index "permit_order_id_grant_id" to table: "permits"
CREATE INDEX "permit_order_id_grant_id" ON "permits" ("order_id", "grant_id") WHERE (length(grant_id) > 0);
-- create "grants" table
CREATE TABLE "grants" ("id" text NOT NULL COLLATE "C", "chain_length" bigint NOT NULL, "chain_link" text NOT NULL, "factory" text NOT NULL, "order_id" text NOT NULL COLLATE "C", "run_id" text NOT NULL COLLATE "C", "policy" text NOT NULL, "policy_digest" text NOT NULL, "action" text NOT NULL, "pattern" json NULL, "description" text NOT NULL, "reasons" json NULL, "uses" bigint NOT NULL, "max_uses" bigint NOT NULL, "expires_at" timestamptz NOT NULL, "granted_by" text NOT NULL, "granter_id" text NOT NULL COLLATE "C", "revoked_by" text NOT NULL, "revoked_at" timestamptz NULL, "created_at" timestamptz NOT NULL, PRIMARY KEY ("id"));
-- create index "grant_factory_action_expires_at" to table: "grants"
CREATE INDEX "grant_factory_action_expires_at" ON "grants" ("factory", "action", "expires_at");
