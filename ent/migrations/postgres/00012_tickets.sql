-- +goose Up
-- modify "items" table
ALTER TABLE "items" ADD COLUMN "builds_on" json NULL, ADD COLUMN "ticket" text NOT NULL DEFAULT '' COLLATE "C", ADD COLUMN "times_ordered" bigint NOT NULL DEFAULT 0;
-- create index "one_item_per_ticket" to table: "items"
CREATE UNIQUE INDEX "one_item_per_ticket" ON "items" ("factory", "ticket", "times_ordered") WHERE (length(ticket) > 0);
