-- +goose Up
ALTER TABLE `runs` ADD COLUMN `erased_at` datetime NULL;
ALTER TABLE `runs` ADD COLUMN `erased_by` text NOT NULL DEFAULT ('');
ALTER TABLE `runs` ADD COLUMN `erasing` bool NOT NULL DEFAULT (false);
ALTER TABLE `work_orders` ADD COLUMN `erased_at` datetime NULL;
ALTER TABLE `work_orders` ADD COLUMN `erased_by` text NOT NULL DEFAULT ('');
ALTER TABLE `work_orders` ADD COLUMN `erasing` bool NOT NULL DEFAULT (false);
CREATE INDEX `alert_subject_id` ON `alerts` (`subject_id`);
CREATE INDEX `feedentry_object_id` ON `feed_entries` (`object_id`) WHERE stop IS NOT NULL;
CREATE INDEX `inboxentry_order_id_run_id_subject_id` ON `inbox_entries` (`order_id`, `run_id`, `subject_id`);
CREATE INDEX `run_erased_at` ON `runs` (`erased_at`) WHERE erasing;
CREATE INDEX `run_ended_at` ON `runs` (`ended_at`) WHERE ((length(order_id) = 0) AND (ended_at IS NOT NULL) AND (erased_at IS NULL));
CREATE INDEX `workorder_erased_at` ON `work_orders` (`erased_at`) WHERE erasing;
CREATE INDEX `workorder_ended_at` ON `work_orders` (`ended_at`) WHERE ((ended_at IS NOT NULL) AND (erased_at IS NULL));
ALTER TABLE `grants` ADD COLUMN `erased_at` datetime NULL;
CREATE INDEX `grant_created_at` ON `grants` (`created_at`);
