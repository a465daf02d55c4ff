-- +goose Up
-- modify "inbox_entries" table
ALTER TABLE "inbox_entries" ADD COLUMN "group_key" text NOT NULL DEFAULT '' COLLATE "C";
-- create index "inboxentry_group_key_id" to table: "inbox_entries"
CREATE INDEX "inboxentry_group_key_id" ON "inbox_entries" ("group_key", "id") WHERE settled_at IS NULL;
