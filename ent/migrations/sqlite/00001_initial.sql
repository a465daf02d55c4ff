-- +goose Up
-- create "alerts" table
CREATE TABLE `alerts` (`id` text NOT NULL, `factory` text NOT NULL, `kind` text NOT NULL, `subject_id` text NOT NULL, `message` text NOT NULL, `order_id` text NOT NULL, `piece_id` text NOT NULL, `card_id` text NOT NULL, `decision_id` text NOT NULL, `created_at` datetime NOT NULL, `resolved_at` datetime NULL, PRIMARY KEY (`id`));
-- create index "one_open_alert_per_finding" to table: "alerts"
CREATE UNIQUE INDEX `one_open_alert_per_finding` ON `alerts` (`subject_id`, `kind`) WHERE resolved_at IS NULL;
-- create index "alert_order_id_piece_id" to table: "alerts"
CREATE INDEX `alert_order_id_piece_id` ON `alerts` (`order_id`, `piece_id`);
-- create index "alert_factory_resolved_at_id" to table: "alerts"
CREATE INDEX `alert_factory_resolved_at_id` ON `alerts` (`factory`, `resolved_at`, `id`);
-- create "attempts" table
CREATE TABLE `attempts` (`id` text NOT NULL, `factory` text NOT NULL, `run_epoch` integer NOT NULL, `observation_id` text NOT NULL, `outcome` text NOT NULL, `message` text NOT NULL, `proposal` json NULL, `ruling` text NOT NULL, `ruling_reason` text NOT NULL, `effect` text NOT NULL, `guardian` text NOT NULL, `judgment` text NOT NULL, `judgment_reason` text NOT NULL, `waived` text NOT NULL, `verdict` text NOT NULL, `reason` text NOT NULL, `permit_id` text NOT NULL, `stop` json NULL, `created_at` datetime NOT NULL, `run_id` text NOT NULL, PRIMARY KEY (`id`), CONSTRAINT `attempts_runs_run` FOREIGN KEY (`run_id`) REFERENCES `runs` (`id`) ON DELETE NO ACTION);
-- create index "attempt_run_id_id" to table: "attempts"
CREATE INDEX `attempt_run_id_id` ON `attempts` (`run_id`, `id`);
-- create index "attempt_factory_id" to table: "attempts"
CREATE INDEX `attempt_factory_id` ON `attempts` (`factory`, `id`);
-- create "briefs" table
CREATE TABLE `briefs` (`id` text NOT NULL, `facts` json NULL, PRIMARY KEY (`id`));
-- create "cards" table
CREATE TABLE `cards` (`id` text NOT NULL, `factory` text NOT NULL, `order_id` text NOT NULL, `parent_id` text NOT NULL, `title` text NOT NULL, `input` json NULL, `artifacts` json NULL, `workflow` text NOT NULL, `station` text NOT NULL, `status` text NOT NULL, `status_reason` text NOT NULL, `run_id` text NOT NULL, `guidance` text NOT NULL, `awaits` text NOT NULL, `due_at` datetime NULL, `time_left` integer NOT NULL, `cause` json NULL, `cause_id` text NOT NULL, `last_failure` json NULL, `admitted` bool NOT NULL, `retries_used` integer NOT NULL, `fallback_used` bool NOT NULL, `on_fallback` bool NOT NULL, `moves` integer NOT NULL, `trail` json NULL, `children` json NULL, `signals` json NULL, `refusals` json NULL, `continued_as_id` text NOT NULL, `deleted` bool NOT NULL, `created_at` datetime NOT NULL, `updated_at` datetime NOT NULL, `piece_id` text NOT NULL, PRIMARY KEY (`id`), CONSTRAINT `cards_pieces_piece` FOREIGN KEY (`piece_id`) REFERENCES `pieces` (`id`) ON DELETE NO ACTION);
-- create index "card_piece_id" to table: "cards"
CREATE INDEX `card_piece_id` ON `cards` (`piece_id`);
-- create index "card_order_id_id" to table: "cards"
CREATE INDEX `card_order_id_id` ON `cards` (`order_id`, `id`);
-- create index "card_factory_status_id" to table: "cards"
CREATE INDEX `card_factory_status_id` ON `cards` (`factory`, `status`, `id`);
-- create index "card_awaits_due_at" to table: "cards"
CREATE INDEX `card_awaits_due_at` ON `cards` (`awaits`, `due_at`);
-- create "decisions" table
CREATE TABLE `decisions` (`id` text NOT NULL, `factory` text NOT NULL, `piece_id` text NOT NULL, `card_id` text NOT NULL, `card_moves` integer NOT NULL, `parent_id` text NOT NULL, `trigger` text NOT NULL, `origin` text NOT NULL, `tier` text NOT NULL, `status` text NOT NULL, `situation` text NOT NULL, `failure_code` text NOT NULL, `failure_class` text NOT NULL, `supervisor` text NOT NULL, `offered` json NULL, `due_at` datetime NULL, `run_id` text NOT NULL, `deaths` integer NOT NULL, `stale_by_pause` bool NOT NULL, `decided_by` text NOT NULL, `person` text NOT NULL, `action` text NOT NULL, `destination` text NOT NULL, `guidance` text NOT NULL, `escalation` text NOT NULL, `reason` text NOT NULL, `outcome` text NOT NULL, `created_at` datetime NOT NULL, `settled_at` datetime NULL, `order_id` text NOT NULL, PRIMARY KEY (`id`), CONSTRAINT `decisions_work_orders_order` FOREIGN KEY (`order_id`) REFERENCES `work_orders` (`id`) ON DELETE NO ACTION);
-- create index "one_open_decision_per_piece" to table: "decisions"
CREATE UNIQUE INDEX `one_open_decision_per_piece` ON `decisions` (`order_id`, `piece_id`) WHERE settled_at IS NULL;
-- create index "decision_order_id_piece_id_id" to table: "decisions"
CREATE INDEX `decision_order_id_piece_id_id` ON `decisions` (`order_id`, `piece_id`, `id`);
-- create index "decision_factory_status_id" to table: "decisions"
CREATE INDEX `decision_factory_status_id` ON `decisions` (`factory`, `status`, `id`);
-- create index "decision_factory_id" to table: "decisions"
CREATE INDEX `decision_factory_id` ON `decisions` (`factory`, `id`);
-- create index "decision_due_at" to table: "decisions"
CREATE INDEX `decision_due_at` ON `decisions` (`due_at`) WHERE due_at IS NOT NULL;
-- create "deliveries" table
CREATE TABLE `deliveries` (`id` text NOT NULL, `receiver` text NOT NULL, `entry_id` text NOT NULL, `reminder` bool NOT NULL, `tries` integer NOT NULL, `enqueued` bool NOT NULL, `failure` text NOT NULL, `created_at` datetime NOT NULL, `tried_at` datetime NULL, `due_at` datetime NULL, PRIMARY KEY (`id`));
-- create index "delivery_receiver_due_at" to table: "deliveries"
CREATE INDEX `delivery_receiver_due_at` ON `deliveries` (`receiver`, `due_at`) WHERE due_at IS NOT NULL;
-- create index "delivery_receiver_tried_at" to table: "deliveries"
CREATE INDEX `delivery_receiver_tried_at` ON `deliveries` (`receiver`, `tried_at`);
-- create "events" table
CREATE TABLE `events` (`id` text NOT NULL, `subject` text NOT NULL, `seq` integer NOT NULL, `type` text NOT NULL, `jws` text NOT NULL, `created_at` datetime NOT NULL, PRIMARY KEY (`id`));
-- create index "event_subject_seq" to table: "events"
CREATE UNIQUE INDEX `event_subject_seq` ON `events` (`subject`, `seq`);
-- create "factories" table
CREATE TABLE `factories` (`id` text NOT NULL, `chain_length` integer NOT NULL, `chain_link` text NOT NULL, `name` text NOT NULL, `version` integer NOT NULL, `version_id` text NOT NULL, `paused` bool NOT NULL, `scan_due_at` datetime NOT NULL, `created_at` datetime NOT NULL, PRIMARY KEY (`id`));
-- create index "factory_name" to table: "factories"
CREATE UNIQUE INDEX `factory_name` ON `factories` (`name`);
-- create "factory_versions" table
CREATE TABLE `factory_versions` (`id` text NOT NULL, `factory` text NOT NULL, `version` integer NOT NULL, `definition` text NOT NULL, `instruction_versions` json NULL, `author` text NOT NULL, `created_at` datetime NOT NULL, PRIMARY KEY (`id`));
-- create index "factoryversion_factory_version" to table: "factory_versions"
CREATE UNIQUE INDEX `factoryversion_factory_version` ON `factory_versions` (`factory`, `version`);
-- create "feed_entries" table
CREATE TABLE `feed_entries` (`id` integer NOT NULL PRIMARY KEY AUTOINCREMENT, `position` integer NULL, `topic` text NOT NULL, `change` text NOT NULL, `factory` text NOT NULL, `object_id` text NOT NULL, `stop` json NULL, `created_at` datetime NOT NULL);
-- create index "feedentry_position" to table: "feed_entries"
CREATE UNIQUE INDEX `feedentry_position` ON `feed_entries` (`position`);
-- create "gauges" table
CREATE TABLE `gauges` (`id` text NOT NULL, `reading` integer NOT NULL, PRIMARY KEY (`id`));
-- create "idempotency_keys" table
CREATE TABLE `idempotency_keys` (`id` text NOT NULL, `request_digest` text NOT NULL, `result` text NOT NULL, `created_at` datetime NOT NULL, PRIMARY KEY (`id`));
-- create "inbox_entries" table
CREATE TABLE `inbox_entries` (`id` text NOT NULL, `factory` text NOT NULL, `kind` text NOT NULL, `subject_id` text NOT NULL, `summary` text NOT NULL, `order_id` text NOT NULL, `piece_id` text NOT NULL, `card_id` text NOT NULL, `run_id` text NOT NULL, `decision_id` text NOT NULL, `reminded` bool NOT NULL, `created_at` datetime NOT NULL, `settled_at` datetime NULL, PRIMARY KEY (`id`));
-- create index "one_open_entry_per_subject" to table: "inbox_entries"
CREATE UNIQUE INDEX `one_open_entry_per_subject` ON `inbox_entries` (`subject_id`) WHERE settled_at IS NULL;
-- create index "inboxentry_id_factory" to table: "inbox_entries"
CREATE INDEX `inboxentry_id_factory` ON `inbox_entries` (`id`, `factory`) WHERE settled_at IS NULL;
-- create index "inboxentry_factory_reminded_created_at" to table: "inbox_entries"
CREATE INDEX `inboxentry_factory_reminded_created_at` ON `inbox_entries` (`factory`, `reminded`, `created_at`) WHERE settled_at IS NULL;
-- create "items" table
CREATE TABLE `items` (`id` text NOT NULL, `factory` text NOT NULL, `replan_id` text NOT NULL, `key` text NOT NULL, `title` text NOT NULL, `intake` text NOT NULL, `input` json NULL, `guidance` text NOT NULL, `status` text NOT NULL, `met` bool NOT NULL, `unmet_reason` text NOT NULL, `card_id` text NOT NULL, `depends_on` json NULL, `blocked_by` json NULL, `dependents` json NULL, `covers` json NULL, `covered_by` json NULL, `lineage` json NULL, `order_id` text NOT NULL, PRIMARY KEY (`id`), CONSTRAINT `items_work_orders_order` FOREIGN KEY (`order_id`) REFERENCES `work_orders` (`id`) ON DELETE NO ACTION);
-- create index "item_order_id_key" to table: "items"
CREATE UNIQUE INDEX `item_order_id_key` ON `items` (`order_id`, `key`);
-- create index "item_order_id_met_status" to table: "items"
CREATE INDEX `item_order_id_met_status` ON `items` (`order_id`, `met`, `status`);
-- create "model_calls" table
CREATE TABLE `model_calls` (`id` text NOT NULL, `factory` text NOT NULL, `attempt_id` text NOT NULL, `decision_id` text NOT NULL, `tier` text NOT NULL, `model` text NOT NULL, `repair` bool NOT NULL, `prompt` text NOT NULL, `prompt_version` integer NOT NULL, `instruction_version` integer NOT NULL, `notes` json NULL, `input_hash` text NOT NULL, `estimated_tokens` integer NOT NULL, `max_input_tokens` integer NOT NULL, `cuts` json NULL, `result` text NOT NULL, `detail` text NOT NULL, `response_id` text NOT NULL, `settings` json NULL, `usage` json NULL, `latency` integer NOT NULL, `input` text NOT NULL, `reply` text NOT NULL, `reasoning` text NOT NULL, `created_at` datetime NOT NULL, `run_id` text NOT NULL, PRIMARY KEY (`id`), CONSTRAINT `model_calls_runs_run` FOREIGN KEY (`run_id`) REFERENCES `runs` (`id`) ON DELETE NO ACTION);
-- create index "modelcall_run_id_id" to table: "model_calls"
CREATE INDEX `modelcall_run_id_id` ON `model_calls` (`run_id`, `id`);
-- create "notes" table
CREATE TABLE `notes` (`id` text NOT NULL, `factory` text NOT NULL, `name` text NOT NULL, `version` integer NOT NULL, `text` text NOT NULL, `author` text NOT NULL, `created_at` datetime NOT NULL, PRIMARY KEY (`id`));
-- create index "note_factory_name_version" to table: "notes"
CREATE UNIQUE INDEX `note_factory_name_version` ON `notes` (`factory`, `name`, `version`);
-- create "observations" table
CREATE TABLE `observations` (`id` text NOT NULL, `content` json NULL, `digest` text NOT NULL, `created_at` datetime NOT NULL, `run_id` text NOT NULL, PRIMARY KEY (`id`), CONSTRAINT `observations_runs_run` FOREIGN KEY (`run_id`) REFERENCES `runs` (`id`) ON DELETE NO ACTION);
-- create index "observation_run_id" to table: "observations"
CREATE INDEX `observation_run_id` ON `observations` (`run_id`);
-- create "permits" table
CREATE TABLE `permits` (`id` text NOT NULL, `factory` text NOT NULL, `order_id` text NOT NULL, `piece_id` text NOT NULL, `attempt_id` text NOT NULL, `action_digest` text NOT NULL, `effect` text NOT NULL, `service` text NOT NULL, `once_digest` text NOT NULL, `approved_by` text NOT NULL, `run_epoch` integer NOT NULL, `observation_id` text NOT NULL, `policy_digest` text NOT NULL, `expires_at` datetime NOT NULL, `status` text NOT NULL, `claimed_at` datetime NULL, `claim_number` integer NOT NULL, `claimant_id` text NOT NULL, `claimant_hash` text NOT NULL, `holds_once` bool NOT NULL, `executor_says` text NOT NULL, `service_says` text NOT NULL, `outcome` text NOT NULL, `unresolved` bool NOT NULL, `disputed` bool NOT NULL, `due_at` datetime NULL, `created_at` datetime NOT NULL, `run_id` text NOT NULL, PRIMARY KEY (`id`), CONSTRAINT `permits_runs_run` FOREIGN KEY (`run_id`) REFERENCES `runs` (`id`) ON DELETE NO ACTION);
-- create index "one_claim_per_once_key" to table: "permits"
CREATE UNIQUE INDEX `one_claim_per_once_key` ON `permits` (`factory`, `once_digest`) WHERE holds_once;
-- create index "permit_once_digest" to table: "permits"
CREATE INDEX `permit_once_digest` ON `permits` (`once_digest`) WHERE (length(once_digest) > 0);
-- create index "permit_piece_id_action_digest" to table: "permits"
CREATE INDEX `permit_piece_id_action_digest` ON `permits` (`piece_id`, `action_digest`) WHERE (length(piece_id) > 0);
-- create index "permit_service_service_says_id" to table: "permits"
CREATE INDEX `permit_service_service_says_id` ON `permits` (`service`, `service_says`, `id`) WHERE (length(service) > 0);
-- create index "permit_run_id_action_digest" to table: "permits"
CREATE INDEX `permit_run_id_action_digest` ON `permits` (`run_id`, `action_digest`);
-- create index "permit_piece_id_run_id" to table: "permits"
CREATE INDEX `permit_piece_id_run_id` ON `permits` (`piece_id`, `run_id`) WHERE unresolved;
-- create index "permit_due_at" to table: "permits"
CREATE INDEX `permit_due_at` ON `permits` (`due_at`) WHERE due_at IS NOT NULL;
-- create "pieces" table
CREATE TABLE `pieces` (`id` text NOT NULL, `chain_length` integer NOT NULL, `chain_link` text NOT NULL, `factory` text NOT NULL, `item_id` text NOT NULL, `entries` json NULL, `called` json NULL, `left` json NULL, `refusals` integer NOT NULL, `workflow_asks` json NULL, `factory_asks` integer NOT NULL, `claim` json NULL, `supervised` bool NOT NULL, `gated` bool NOT NULL, `held` bool NOT NULL, `covered` bool NOT NULL, `ended` bool NOT NULL, `order_id` text NOT NULL, PRIMARY KEY (`id`), CONSTRAINT `pieces_work_orders_order` FOREIGN KEY (`order_id`) REFERENCES `work_orders` (`id`) ON DELETE NO ACTION);
-- create index "piece_item_id" to table: "pieces"
CREATE UNIQUE INDEX `piece_item_id` ON `pieces` (`item_id`);
-- create index "piece_order_id_ended_id" to table: "pieces"
CREATE INDEX `piece_order_id_ended_id` ON `pieces` (`order_id`, `ended`, `id`);
-- create index "piece_factory_refusals" to table: "pieces"
CREATE INDEX `piece_factory_refusals` ON `pieces` (`factory`, `refusals`) WHERE (NOT ended);
-- create "public_keys" table
CREATE TABLE `public_keys` (`id` text NOT NULL, `ed25519` blob NOT NULL, `created_at` datetime NOT NULL, PRIMARY KEY (`id`));
-- create "receipts" table
CREATE TABLE `receipts` (`id` text NOT NULL, `source` text NOT NULL, `status` text NOT NULL, `author` text NOT NULL, `result` json NULL, `reference` text NOT NULL, `note` text NOT NULL, `contradicts` bool NOT NULL, `created_at` datetime NOT NULL, `permit_id` text NOT NULL, PRIMARY KEY (`id`), CONSTRAINT `receipts_permits_permit` FOREIGN KEY (`permit_id`) REFERENCES `permits` (`id`) ON DELETE NO ACTION);
-- create index "receipt_permit_id_id" to table: "receipts"
CREATE INDEX `receipt_permit_id_id` ON `receipts` (`permit_id`, `id`);
-- create "replans" table
CREATE TABLE `replans` (`id` text NOT NULL, `factory` text NOT NULL, `decision_id` text NOT NULL, `slot` integer NOT NULL, `status` text NOT NULL, `reason` text NOT NULL, `due_at` datetime NULL, `run_id` text NOT NULL, `deaths` integer NOT NULL, `created_at` datetime NOT NULL, `order_id` text NOT NULL, PRIMARY KEY (`id`), CONSTRAINT `replans_work_orders_order` FOREIGN KEY (`order_id`) REFERENCES `work_orders` (`id`) ON DELETE NO ACTION);
-- create index "one_replan_per_slot" to table: "replans"
CREATE UNIQUE INDEX `one_replan_per_slot` ON `replans` (`order_id`, `slot`) WHERE slot > 0;
-- create index "replan_order_id_id" to table: "replans"
CREATE INDEX `replan_order_id_id` ON `replans` (`order_id`, `id`);
-- create index "replan_due_at" to table: "replans"
CREATE INDEX `replan_due_at` ON `replans` (`due_at`) WHERE due_at IS NOT NULL;
-- create "runs" table
CREATE TABLE `runs` (`id` text NOT NULL, `chain_length` integer NOT NULL, `chain_link` text NOT NULL, `factory` text NOT NULL, `order_id` text NOT NULL, `piece_id` text NOT NULL, `card_id` text NOT NULL, `job_id` text NOT NULL, `kind` text NOT NULL, `status` text NOT NULL, `task` text NOT NULL, `station` text NOT NULL, `policy` text NOT NULL, `definition_version` integer NOT NULL, `workspace` text NOT NULL, `guidance` text NOT NULL, `notes` json NULL, `messages` json NULL, `earlier_messages` integer NOT NULL, `last_failure` json NULL, `observation_id` text NOT NULL, `observation_digest` text NOT NULL, `epoch` integer NOT NULL, `lineage` json NULL, `denials` integer NOT NULL, `held_proposal` json NULL, `approvals` json NULL, `dispatched` bool NOT NULL, `open_claim_id` text NOT NULL, `unresolved` integer NOT NULL, `contradicted` bool NOT NULL, `queue` text NOT NULL, `served` json NULL, `route` text NOT NULL, `available_at` datetime NOT NULL, `held` bool NOT NULL, `holder_id` text NOT NULL, `credential_hash` text NOT NULL, `claim_number` integer NOT NULL, `lease_term` integer NOT NULL, `lease_expires_at` datetime NULL, `due_at` datetime NULL, `time_left` integer NOT NULL, `last_queue` text NOT NULL, `released_at` datetime NULL, `artifacts` json NULL, `failure_code` text NOT NULL, `retry_after` datetime NULL, `stop` json NULL, `metered` bool NOT NULL, `steps` integer NOT NULL, `input_tokens` integer NULL, `cached_input_tokens` integer NULL, `output_tokens` integer NULL, `cost` integer NULL, `unpriced_steps` integer NOT NULL, `reserved_tokens` integer NOT NULL, `reserved_cost` integer NOT NULL, `earlier_usage` json NULL, `worked` integer NOT NULL, `working_since` datetime NULL, `created_at` datetime NOT NULL, `ended_at` datetime NULL, PRIMARY KEY (`id`));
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
-- create index "run_due_at" to table: "runs"
CREATE INDEX `run_due_at` ON `runs` (`due_at`) WHERE due_at IS NOT NULL;
-- create "sessions" table
CREATE TABLE `sessions` (`id` text NOT NULL, `hash` text NOT NULL, `token_hash` text NOT NULL, `link` bool NOT NULL, `expires_at` datetime NOT NULL, PRIMARY KEY (`id`));
-- create index "session_hash" to table: "sessions"
CREATE UNIQUE INDEX `session_hash` ON `sessions` (`hash`);
-- create index "session_expires_at" to table: "sessions"
CREATE INDEX `session_expires_at` ON `sessions` (`expires_at`);
-- create "tokens" table
CREATE TABLE `tokens` (`id` text NOT NULL, `chain_length` integer NOT NULL, `chain_link` text NOT NULL, `name` text NOT NULL, `role` text NOT NULL, `hash` text NOT NULL, `factories` json NULL, `expires_at` datetime NULL, `revoked_at` datetime NULL, `created_at` datetime NOT NULL, PRIMARY KEY (`id`));
-- create index "token_hash" to table: "tokens"
CREATE UNIQUE INDEX `token_hash` ON `tokens` (`hash`);
-- create "work_orders" table
CREATE TABLE `work_orders` (`id` text NOT NULL, `chain_length` integer NOT NULL, `chain_link` text NOT NULL, `factory` text NOT NULL, `goal` text NOT NULL, `status` text NOT NULL, `pause_decision_id` text NOT NULL, `autonomy` text NOT NULL, `budget` json NULL, `held_since` datetime NULL, `held_for` integer NOT NULL, `asks` integer NOT NULL, `replans_used` integer NOT NULL, `open_replan_id` text NOT NULL, `seen_cause_id` text NOT NULL, `created_at` datetime NOT NULL, `ended_at` datetime NULL, PRIMARY KEY (`id`));
-- create index "workorder_factory_status_id" to table: "work_orders"
CREATE INDEX `workorder_factory_status_id` ON `work_orders` (`factory`, `status`, `id`);

-- Signed events are final.
-- A migration that rebuilds the events table drops these triggers, and must create them again.

-- +goose StatementBegin
CREATE TRIGGER events_no_update BEFORE UPDATE ON events
BEGIN SELECT RAISE(ABORT, 'a signed event is never changed or removed'); END;
-- +goose StatementEnd

-- +goose StatementBegin
CREATE TRIGGER events_no_delete BEFORE DELETE ON events
BEGIN SELECT RAISE(ABORT, 'a signed event is never changed or removed'); END;
-- +goose StatementEnd

-- INSERT OR REPLACE deletes without firing the trigger above.
-- +goose StatementBegin
CREATE TRIGGER events_no_replace BEFORE INSERT ON events
WHEN EXISTS (SELECT 1 FROM events WHERE id = NEW.id) OR EXISTS (SELECT 1 FROM events WHERE subject = NEW.subject AND seq = NEW.seq)
BEGIN SELECT RAISE(ABORT, 'a signed event is never changed or removed'); END;
-- +goose StatementEnd
