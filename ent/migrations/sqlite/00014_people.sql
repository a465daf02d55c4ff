-- +goose Up
ALTER TABLE `tokens` ADD COLUMN `user_id` text NOT NULL DEFAULT ('');
ALTER TABLE `tokens` ADD COLUMN `max_role` text NOT NULL DEFAULT ('');
ALTER TABLE `tokens` ADD COLUMN `max_factories` json NULL;
ALTER TABLE `tokens` ADD COLUMN `sign_in` text NOT NULL DEFAULT ('');
ALTER TABLE `tokens` ADD COLUMN `namesake` bool NOT NULL DEFAULT (false);
ALTER TABLE `work_orders` ADD COLUMN `ordered_by` text NOT NULL DEFAULT ('');
ALTER TABLE `work_orders` ADD COLUMN `orderer_id` text NOT NULL DEFAULT ('');
CREATE INDEX `token_user_id` ON `tokens` (`user_id`);
CREATE UNIQUE INDEX `token_sign_in` ON `tokens` (`sign_in`) WHERE (length(sign_in) > 0);
CREATE TABLE `users` (`id` text NOT NULL, `chain_length` integer NOT NULL, `chain_link` text NOT NULL, `name` text NOT NULL, `name_key` text NOT NULL, `role` text NOT NULL, `groups` json NULL, `factories` json NULL, `email` text NOT NULL, `issuer` text NOT NULL, `issuer_subject` text NOT NULL, `from_provider` bool NOT NULL, `signed_in_at` datetime NULL, `removed_at` datetime NULL, `created_at` datetime NOT NULL, PRIMARY KEY (`id`));
CREATE UNIQUE INDEX `user_name_key` ON `users` (`name_key`);
CREATE UNIQUE INDEX `user_email` ON `users` (`email`) WHERE (length(email) > 0);
CREATE UNIQUE INDEX `user_issuer_issuer_subject` ON `users` (`issuer`, `issuer_subject`) WHERE (length(issuer_subject) > 0);
