-- +goose Up
-- modify "factories" table
ALTER TABLE "factories" ADD COLUMN "paused_itself" boolean NOT NULL DEFAULT false, ADD COLUMN "paused_with_all" boolean NOT NULL DEFAULT false, ADD COLUMN "cap_hold" json NULL, ADD COLUMN "switches" bigint NOT NULL DEFAULT 0, ADD COLUMN "catch_up_at" timestamptz NULL;
UPDATE "factories" SET "paused_itself" = "paused";
-- modify "runs" table
ALTER TABLE "runs" ADD COLUMN "spending" json NULL;
-- create "all_pauses" table
CREATE TABLE "all_pauses" ("id" text NOT NULL COLLATE "C", "author" text NOT NULL, "created_at" timestamptz NOT NULL, "ended_at" timestamptz NULL, PRIMARY KEY ("id"));
-- create "factory_totals" table
CREATE TABLE "factory_totals" ("id" text NOT NULL COLLATE "C", "spending" json NULL, "review_at" timestamptz NULL, PRIMARY KEY ("id"));
