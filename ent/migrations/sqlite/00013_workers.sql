-- +goose Up
ALTER TABLE `runs` ADD COLUMN `worker` text NOT NULL DEFAULT ('');
CREATE TABLE `workers` (`id` text NOT NULL, `factory` text NOT NULL, `queue` text NOT NULL, `token_id` text NOT NULL, `name` text NOT NULL, `first_seen_at` datetime NOT NULL, `last_seen_at` datetime NOT NULL, PRIMARY KEY (`id`));
CREATE INDEX `worker_factory_last_seen_at` ON `workers` (`factory`, `last_seen_at`);
