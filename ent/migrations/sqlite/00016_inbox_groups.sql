-- +goose Up
ALTER TABLE `inbox_entries` ADD COLUMN `group_key` text NOT NULL DEFAULT ('');
CREATE INDEX `inboxentry_group_key_id` ON `inbox_entries` (`group_key`, `id`) WHERE settled_at IS NULL;
