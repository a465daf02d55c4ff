-- +goose Up
ALTER TABLE `factories` ADD COLUMN `paused_itself` bool NOT NULL DEFAULT (false);
ALTER TABLE `factories` ADD COLUMN `paused_with_all` bool NOT NULL DEFAULT (false);
ALTER TABLE `factories` ADD COLUMN `cap_hold` json NULL;
ALTER TABLE `factories` ADD COLUMN `switches` integer NOT NULL DEFAULT (0);
ALTER TABLE `factories` ADD COLUMN `catch_up_at` datetime NULL;
UPDATE `factories` SET `paused_itself` = `paused`;
ALTER TABLE `runs` ADD COLUMN `spending` json NULL;
CREATE TABLE `all_pauses` (`id` text NOT NULL, `author` text NOT NULL, `created_at` datetime NOT NULL, `ended_at` datetime NULL, PRIMARY KEY (`id`));
CREATE TABLE `factory_totals` (`id` text NOT NULL, `spending` json NULL, `review_at` datetime NULL, PRIMARY KEY (`id`));
