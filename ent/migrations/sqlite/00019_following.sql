-- +goose Up
ALTER TABLE `deliveries` ADD COLUMN `event` text NOT NULL DEFAULT ('');
ALTER TABLE `deliveries` ADD COLUMN `event_data` json NULL;
ALTER TABLE `factories` ADD COLUMN `followed_until` datetime NULL;
ALTER TABLE `feed_entries` ADD COLUMN `event` text NOT NULL DEFAULT ('');
ALTER TABLE `feed_entries` ADD COLUMN `receipt_id` text NOT NULL DEFAULT ('');
CREATE INDEX `inboxentry_factory_created_at_kind` ON `inbox_entries` (`factory`, `created_at`, `kind`);
CREATE INDEX `run_factory_ended_at` ON `runs` (`factory`, `ended_at`) WHERE ended_at IS NOT NULL;
