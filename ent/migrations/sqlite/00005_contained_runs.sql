-- +goose Up
-- disable the enforcement of foreign-keys constraints
PRAGMA foreign_keys = off;
-- create "new_runs" table
CREATE TABLE `new_runs` (`id` text NOT NULL, `chain_length` integer NOT NULL, `chain_link` text NOT NULL, `factory` text NOT NULL, `order_id` text NOT NULL, `piece_id` text NOT NULL, `card_id` text NOT NULL, `job_id` text NOT NULL, `kind` text NOT NULL, `status` text NOT NULL, `task` text NOT NULL, `station` text NOT NULL, `policy` text NOT NULL, `definition_version` integer NOT NULL, `workspace` text NOT NULL, `contained` bool NOT NULL DEFAULT (false), `guidance` text NOT NULL, `notes` json NULL, `messages` json NULL, `earlier_messages` integer NOT NULL, `last_failure` json NULL, `observation_id` text NOT NULL, `observation_digest` text NOT NULL, `epoch` integer NOT NULL, `lineage` json NULL, `denials` integer NOT NULL, `held_proposal` json NULL, `approvals` json NULL, `dispatched` bool NOT NULL, `open_claim_id` text NOT NULL, `open_claims` integer NOT NULL DEFAULT (0), `unresolved` integer NOT NULL, `contradicted` bool NOT NULL, `seen_at` datetime NULL, `review_at` datetime NULL, `queue` text NOT NULL, `served` json NULL, `route` text NOT NULL, `available_at` datetime NOT NULL, `held` bool NOT NULL, `holder_id` text NOT NULL, `credential_hash` text NOT NULL, `claim_number` integer NOT NULL, `lease_term` integer NOT NULL, `lease_expires_at` datetime NULL, `due_at` datetime NULL, `time_left` integer NOT NULL, `last_queue` text NOT NULL, `released_at` datetime NULL, `artifacts` json NULL, `failure_code` text NOT NULL, `retry_after` datetime NULL, `stop` json NULL, `metered` bool NOT NULL, `steps` integer NOT NULL, `input_tokens` integer NULL, `cached_input_tokens` integer NULL, `output_tokens` integer NULL, `cost` integer NULL, `unpriced_steps` integer NOT NULL, `reserved_tokens` integer NOT NULL, `reserved_cost` integer NOT NULL, `earlier_usage` json NULL, `worked` integer NOT NULL, `working_since` datetime NULL, `created_at` datetime NOT NULL, `ended_at` datetime NULL, PRIMARY KEY (`id`));
-- copy rows from old table "runs" to new temporary table "new_runs"
INSERT INTO `new_runs` (`id`, `chain_length`, `chain_link`, `factory`, `order_id`, `piece_id`, `card_id`, `job_id`, `kind`, `status`, `task`, `station`, `policy`, `definition_version`, `workspace`, `guidance`, `notes`, `messages`, `earlier_messages`, `last_failure`, `observation_id`, `observation_digest`, `epoch`, `lineage`, `denials`, `held_proposal`, `approvals`, `dispatched`, `open_claim_id`, `open_claims`, `unresolved`, `contradicted`, `seen_at`, `review_at`, `queue`, `served`, `route`, `available_at`, `held`, `holder_id`, `credential_hash`, `claim_number`, `lease_term`, `lease_expires_at`, `due_at`, `time_left`, `last_queue`, `released_at`, `artifacts`, `failure_code`, `retry_after`, `stop`, `metered`, `steps`, `input_tokens`, `cached_input_tokens`, `output_tokens`, `cost`, `unpriced_steps`, `reserved_tokens`, `reserved_cost`, `earlier_usage`, `worked`, `working_since`, `created_at`, `ended_at`) SELECT `id`, `chain_length`, `chain_link`, `factory`, `order_id`, `piece_id`, `card_id`, `job_id`, `kind`, `status`, `task`, `station`, `policy`, `definition_version`, `workspace`, `guidance`, `notes`, `messages`, `earlier_messages`, `last_failure`, `observation_id`, `observation_digest`, `epoch`, `lineage`, `denials`, `held_proposal`, `approvals`, `dispatched`, `open_claim_id`, `open_claims`, `unresolved`, `contradicted`, `seen_at`, `review_at`, `queue`, `served`, `route`, `available_at`, `held`, `holder_id`, `credential_hash`, `claim_number`, `lease_term`, `lease_expires_at`, `due_at`, `time_left`, `last_queue`, `released_at`, `artifacts`, `failure_code`, `retry_after`, `stop`, `metered`, `steps`, `input_tokens`, `cached_input_tokens`, `output_tokens`, `cost`, `unpriced_steps`, `reserved_tokens`, `reserved_cost`, `earlier_usage`, `worked`, `working_since`, `created_at`, `ended_at` FROM `runs`;
-- drop "runs" table after copying rows
DROP TABLE `runs`;
-- rename temporary table "new_runs" to "runs"
ALTER TABLE `new_runs` RENAME TO `runs`;
-- create index "one_live_run_per_card" to table: "runs"
CREATE UNIQUE INDEX `one_live_run_per_card` ON `runs` (`card_id`) WHERE ((length(card_id) > 0) AND (ended_at IS NULL));
-- create index "run_card_id_id" to table: "runs"
CREATE INDEX `run_card_id_id` ON `runs` (`card_id`, `id`);
-- create index "run_order_id_id" to table: "runs"
CREATE INDEX `run_order_id_id` ON `runs` (`order_id`, `id`);
-- create index "run_factory_status_queue_created_at_id" to table: "runs"
CREATE INDEX `run_factory_status_queue_created_at_id` ON `runs` (`factory`, `status`, `queue`, `created_at`, `id`);
-- create index "run_factory_last_queue_released_at" to table: "runs"
CREATE INDEX `run_factory_last_queue_released_at` ON `runs` (`factory`, `last_queue`, `released_at`);
-- create index "run_lease_expires_at" to table: "runs"
CREATE INDEX `run_lease_expires_at` ON `runs` (`lease_expires_at`) WHERE lease_expires_at IS NOT NULL;
-- create index "run_review_at" to table: "runs"
CREATE INDEX `run_review_at` ON `runs` (`review_at`) WHERE review_at IS NOT NULL;
-- create index "run_due_at" to table: "runs"
CREATE INDEX `run_due_at` ON `runs` (`due_at`) WHERE due_at IS NOT NULL;
-- enable back the enforcement of foreign-keys constraints
PRAGMA foreign_keys = on;
