-- +goose Up
-- modify "runs" table
ALTER TABLE "runs" ADD COLUMN "worker" text NOT NULL DEFAULT '';
-- create "workers" table
CREATE TABLE "workers" ("id" text NOT NULL COLLATE "C", "factory" text NOT NULL, "queue" text NOT NULL, "token_id" text NOT NULL COLLATE "C", "name" text NOT NULL, "first_seen_at" timestamptz NOT NULL, "last_seen_at" timestamptz NOT NULL, PRIMARY KEY ("id"));
-- create index "worker_factory_last_seen_at" to table: "workers"
CREATE INDEX "worker_factory_last_seen_at" ON "workers" ("factory", "last_seen_at");
