-- +goose Up
ALTER TABLE `permits` ADD COLUMN `charged` bool NOT NULL DEFAULT (false);
ALTER TABLE `runs` ADD COLUMN `starter_id` text NOT NULL DEFAULT ('');
ALTER TABLE `runs` ADD COLUMN `approval_request` json NULL;
ALTER TABLE `users` ADD COLUMN `shut_out_at` datetime NULL;
CREATE TABLE `charges` (`id` text NOT NULL, `total` text NOT NULL, `account` text NOT NULL, `label` text NOT NULL, `number` integer NOT NULL, `amount` text NOT NULL, `running` text NOT NULL, `run_id` text NOT NULL, `permit_id` text NOT NULL, `void_at` datetime NULL, `created_at` datetime NOT NULL, PRIMARY KEY (`id`));
CREATE UNIQUE INDEX `one_charge_per_number` ON `charges` (`account`, `number`);
CREATE INDEX `charge_account_created_at_number` ON `charges` (`account`, `created_at`, `number`);
CREATE INDEX `charge_account_void_at` ON `charges` (`account`, `void_at`) WHERE void_at IS NOT NULL;
CREATE INDEX `charge_total_created_at` ON `charges` (`total`, `created_at`);
CREATE INDEX `charge_run_id_permit_id` ON `charges` (`run_id`, `permit_id`);
