-- +goose Up
ALTER TABLE `permits` ADD COLUMN `grant_id` text NOT NULL DEFAULT ('');
CREATE INDEX `permit_order_id_grant_id` ON `permits` (`order_id`, `grant_id`) WHERE (length(grant_id) > 0);

CREATE TABLE `grants` (`id` text NOT NULL, `chain_length` integer NOT NULL, `chain_link` text NOT NULL, `factory` text NOT NULL, `order_id` text NOT NULL, `run_id` text NOT NULL, `policy` text NOT NULL, `policy_digest` text NOT NULL, `action` text NOT NULL, `pattern` json NULL, `description` text NOT NULL, `reasons` json NULL, `uses` integer NOT NULL, `max_uses` integer NOT NULL, `expires_at` datetime NOT NULL, `granted_by` text NOT NULL, `granter_id` text NOT NULL, `revoked_by` text NOT NULL, `revoked_at` datetime NULL, `created_at` datetime NOT NULL, PRIMARY KEY (`id`));
CREATE INDEX `grant_factory_action_expires_at` ON `grants` (`factory`, `action`, `expires_at`);
