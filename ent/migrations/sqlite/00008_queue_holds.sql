-- +goose Up
ALTER TABLE `cards` ADD COLUMN `diverted` bool NOT NULL DEFAULT (false);
ALTER TABLE `cards` ADD COLUMN `setback` json NULL;
ALTER TABLE `cards` ADD COLUMN `likeness` text NOT NULL DEFAULT ('');
ALTER TABLE `cards` ADD COLUMN `holds_caught_in` integer NOT NULL DEFAULT (0);
ALTER TABLE `cards` ADD COLUMN `probes_failed` integer NOT NULL DEFAULT (0);
CREATE INDEX `card_likeness_updated_at` ON `cards` (`likeness`, `updated_at`) WHERE (length(likeness) > 0);
ALTER TABLE `factories` ADD COLUMN `holds` json NULL;
ALTER TABLE `runs` ADD COLUMN `withheld` bool NOT NULL DEFAULT (false);
ALTER TABLE `runs` ADD COLUMN `excused` bool NOT NULL DEFAULT (false);
