-- +goose Up
-- modify "tokens" table
ALTER TABLE "tokens" ADD COLUMN "user_id" text NOT NULL DEFAULT '' COLLATE "C", ADD COLUMN "max_role" text NOT NULL DEFAULT '', ADD COLUMN "max_factories" json NULL, ADD COLUMN "sign_in" text NOT NULL DEFAULT '' COLLATE "C", ADD COLUMN "namesake" boolean NOT NULL DEFAULT false;
-- create index "token_user_id" to table: "tokens"
CREATE INDEX "token_user_id" ON "tokens" ("user_id");
-- create index "token_sign_in" to table: "tokens"
CREATE UNIQUE INDEX "token_sign_in" ON "tokens" ("sign_in") WHERE (length(sign_in) > 0);
-- modify "work_orders" table
ALTER TABLE "work_orders" ADD COLUMN "ordered_by" text NOT NULL DEFAULT '', ADD COLUMN "orderer_id" text NOT NULL DEFAULT '' COLLATE "C";
-- create "users" table
CREATE TABLE "users" ("id" text NOT NULL COLLATE "C", "chain_length" bigint NOT NULL, "chain_link" text NOT NULL, "name" text NOT NULL, "name_key" text NOT NULL COLLATE "C", "role" text NOT NULL, "groups" json NULL, "factories" json NULL, "email" text NOT NULL COLLATE "C", "issuer" text NOT NULL COLLATE "C", "issuer_subject" text NOT NULL COLLATE "C", "from_provider" boolean NOT NULL, "signed_in_at" timestamptz NULL, "removed_at" timestamptz NULL, "created_at" timestamptz NOT NULL, PRIMARY KEY ("id"));
-- create index "user_name_key" to table: "users"
CREATE UNIQUE INDEX "user_name_key" ON "users" ("name_key");
-- create index "user_email" to table: "users"
CREATE UNIQUE INDEX "user_email" ON "users" ("email") WHERE (length(email) > 0);
-- create index "user_issuer_issuer_subject" to table: "users"
CREATE UNIQUE INDEX "user_issuer_issuer_subject" ON "users" ("issuer", "issuer_subject") WHERE (length(issuer_subject) > 0);
