-- +goose Up
-- create "deliveries" table
CREATE TABLE `deliveries` (`id` text NOT NULL, `receiver` text NOT NULL, `entry_id` text NOT NULL, `reminder` bool NOT NULL, `tries` integer NOT NULL, `enqueued` bool NOT NULL, `failure` text NOT NULL, `created_at` datetime NOT NULL, `tried_at` datetime NULL, `due_at` datetime NULL, PRIMARY KEY (`id`));
-- create index "delivery_receiver_due_at" to table: "deliveries"
CREATE INDEX `delivery_receiver_due_at` ON `deliveries` (`receiver`, `due_at`) WHERE due_at IS NOT NULL;
-- create index "delivery_receiver_tried_at" to table: "deliveries"
CREATE INDEX `delivery_receiver_tried_at` ON `deliveries` (`receiver`, `tried_at`);
