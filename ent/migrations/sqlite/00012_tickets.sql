-- +goose Up
ALTER TABLE `items` ADD COLUMN `builds_on` json NULL;
ALTER TABLE `items` ADD COLUMN `ticket` text NOT NULL DEFAULT ('');
ALTER TABLE `items` ADD COLUMN `times_ordered` integer NOT NULL DEFAULT (0);
CREATE UNIQUE INDEX `one_item_per_ticket` ON `items` (`factory`, `ticket`, `times_ordered`) WHERE (length(ticket) > 0);
