-- +goose Up
-- create "deliveries" table
CREATE TABLE "deliveries" ("id" text NOT NULL COLLATE "C", "receiver" text NOT NULL COLLATE "C", "entry_id" text NOT NULL COLLATE "C", "reminder" boolean NOT NULL, "tries" bigint NOT NULL, "enqueued" boolean NOT NULL, "failure" text NOT NULL, "created_at" timestamptz NOT NULL, "tried_at" timestamptz NULL, "due_at" timestamptz NULL, PRIMARY KEY ("id"));
-- create index "delivery_receiver_due_at" to table: "deliveries"
CREATE INDEX "delivery_receiver_due_at" ON "deliveries" ("receiver", "due_at") WHERE due_at IS NOT NULL;
-- create index "delivery_receiver_tried_at" to table: "deliveries"
CREATE INDEX "delivery_receiver_tried_at" ON "deliveries" ("receiver", "tried_at");
