-- +goose Up
-- modify "deliveries" table
ALTER TABLE "deliveries" ADD COLUMN "event" text NOT NULL DEFAULT '', ADD COLUMN "event_data" json NULL;
-- modify "factories" table
ALTER TABLE "factories" ADD COLUMN "followed_until" timestamptz NULL;
-- modify "feed_entries" table
ALTER TABLE "feed_entries" ADD COLUMN "event" text NOT NULL DEFAULT '', ADD COLUMN "receipt_id" text NOT NULL DEFAULT '' COLLATE "C";
-- create index "inboxentry_factory_created_at_kind" to table: "inbox_entries"
CREATE INDEX "inboxentry_factory_created_at_kind" ON "inbox_entries" ("factory", "created_at", "kind");
-- create index "run_factory_ended_at" to table: "runs"
CREATE INDEX "run_factory_ended_at" ON "runs" ("factory", "ended_at") WHERE ended_at IS NOT NULL;
