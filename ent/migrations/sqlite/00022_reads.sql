-- +goose Up
ALTER TABLE `cards` ADD COLUMN `finished_at` datetime NULL;
-- A root card that is done has not changed since, unless it was deleted.
UPDATE cards SET finished_at = updated_at WHERE status = 'DONE' AND id = piece_id;
CREATE INDEX `card_factory_finished_at` ON `cards` (`factory`, `finished_at`) WHERE finished_at IS NOT NULL;
ALTER TABLE `runs` ADD COLUMN `late_charges` integer NOT NULL DEFAULT (0);
CREATE INDEX `run_late_charges` ON `runs` (`late_charges`) WHERE late_charges > 0;
CREATE INDEX `workorder_factory_ended_at_id` ON `work_orders` (`factory`, `ended_at`, `id`) WHERE ended_at IS NOT NULL;
