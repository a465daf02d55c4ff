-- +goose Up
-- create index "alert_subject_id" to table: "alerts"
CREATE INDEX "alert_subject_id" ON "alerts" ("subject_id");
-- create index "feedentry_object_id" to table: "feed_entries"
CREATE INDEX "feedentry_object_id" ON "feed_entries" ("object_id") WHERE stop IS NOT NULL;
-- modify "grants" table
ALTER TABLE "grants" ADD COLUMN "erased_at" timestamptz NULL;
-- create index "grant_created_at" to table: "grants"
CREATE INDEX "grant_created_at" ON "grants" ("created_at");
-- create index "inboxentry_order_id_run_id_subject_id" to table: "inbox_entries"
CREATE INDEX "inboxentry_order_id_run_id_subject_id" ON "inbox_entries" ("order_id", "run_id", "subject_id");
-- modify "runs" table
ALTER TABLE "runs" ADD COLUMN "erased_at" timestamptz NULL, ADD COLUMN "erased_by" text NOT NULL DEFAULT '', ADD COLUMN "erasing" boolean NOT NULL DEFAULT false;
-- create index "run_erased_at" to table: "runs"
CREATE INDEX "run_erased_at" ON "runs" ("erased_at") WHERE erasing;
-- create index "run_ended_at" to table: "runs"
CREATE INDEX "run_ended_at" ON "runs" ("ended_at") WHERE ((length(order_id) = 0) AND (ended_at IS NOT NULL) AND (erased_at IS NULL));
-- modify "work_orders" table
ALTER TABLE "work_orders" ADD COLUMN "erased_at" timestamptz NULL, ADD COLUMN "erased_by" text NOT NULL DEFAULT '', ADD COLUMN "erasing" boolean NOT NULL DEFAULT false;
-- create index "workorder_erased_at" to table: "work_orders"
CREATE INDEX "workorder_erased_at" ON "work_orders" ("erased_at") WHERE erasing;
-- create index "workorder_ended_at" to table: "work_orders"
CREATE INDEX "workorder_ended_at" ON "work_orders" ("ended_at") WHERE ((ended_at IS NOT NULL) AND (erased_at IS NULL));
