-- +goose Up
-- modify "cards" table
ALTER TABLE "cards" ADD COLUMN "diverted" boolean NOT NULL DEFAULT false, ADD COLUMN "setback" json NULL, ADD COLUMN "likeness" text NOT NULL DEFAULT '' COLLATE "C", ADD COLUMN "holds_caught_in" bigint NOT NULL DEFAULT 0, ADD COLUMN "probes_failed" bigint NOT NULL DEFAULT 0;
-- create index "card_likeness_updated_at" to table: "cards"
CREATE INDEX "card_likeness_updated_at" ON "cards" ("likeness", "updated_at") WHERE (length(likeness) > 0);
-- modify "factories" table
ALTER TABLE "factories" ADD COLUMN "holds" json NULL;
-- modify "runs" table
ALTER TABLE "runs" ADD COLUMN "withheld" boolean NOT NULL DEFAULT false, ADD COLUMN "excused" boolean NOT NULL DEFAULT false;
