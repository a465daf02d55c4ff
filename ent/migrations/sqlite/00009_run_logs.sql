-- +goose Up
ALTER TABLE `runs` ADD COLUMN `silence` integer NOT NULL DEFAULT (0);
ALTER TABLE `runs` ADD COLUMN `silent_at` datetime NULL;
ALTER TABLE `runs` ADD COLUMN `log` json NULL;
CREATE INDEX `run_silent_at` ON `runs` (`silent_at`) WHERE silent_at IS NOT NULL;

CREATE TABLE `log_chunks` (`id` integer NOT NULL PRIMARY KEY AUTOINCREMENT, `start_line` integer NOT NULL, `end_line` integer NOT NULL, `start_byte` integer NOT NULL, `end_byte` integer NOT NULL, `text` text NOT NULL, `run_id` text NOT NULL, CONSTRAINT `log_chunks_runs_run` FOREIGN KEY (`run_id`) REFERENCES `runs` (`id`) ON DELETE NO ACTION);
CREATE UNIQUE INDEX `logchunk_run_id_end_line` ON `log_chunks` (`run_id`, `end_line`);
