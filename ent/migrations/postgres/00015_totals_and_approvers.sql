-- +goose Up
-- modify "permits" table
ALTER TABLE "permits" ADD COLUMN "charged" boolean NOT NULL DEFAULT false;
-- modify "runs" table
ALTER TABLE "runs" ADD COLUMN "starter_id" text NOT NULL DEFAULT '' COLLATE "C", ADD COLUMN "approval_request" json NULL;
-- modify "users" table
ALTER TABLE "users" ADD COLUMN "shut_out_at" timestamptz NULL;
-- create "charges" table
CREATE TABLE "charges" ("id" text NOT NULL COLLATE "C", "total" text NOT NULL COLLATE "C", "account" text NOT NULL COLLATE "C", "label" text NOT NULL, "number" bigint NOT NULL, "amount" text NOT NULL, "running" text NOT NULL, "run_id" text NOT NULL COLLATE "C", "permit_id" text NOT NULL COLLATE "C", "void_at" timestamptz NULL, "created_at" timestamptz NOT NULL, PRIMARY KEY ("id"));
-- create index "one_charge_per_number" to table: "charges"
CREATE UNIQUE INDEX "one_charge_per_number" ON "charges" ("account", "number");
-- create index "charge_account_created_at_number" to table: "charges"
CREATE INDEX "charge_account_created_at_number" ON "charges" ("account", "created_at", "number");
-- create index "charge_account_void_at" to table: "charges"
CREATE INDEX "charge_account_void_at" ON "charges" ("account", "void_at") WHERE void_at IS NOT NULL;
-- create index "charge_total_created_at" to table: "charges"
CREATE INDEX "charge_total_created_at" ON "charges" ("total", "created_at");
-- create index "charge_run_id_permit_id" to table: "charges"
CREATE INDEX "charge_run_id_permit_id" ON "charges" ("run_id", "permit_id");
