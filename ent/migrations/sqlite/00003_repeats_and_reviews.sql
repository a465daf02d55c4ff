-- +goose Up
ALTER TABLE `attempts` ADD COLUMN `repeats_id` text NOT NULL DEFAULT ('');

ALTER TABLE `permits` ADD COLUMN `holds_action` bool NOT NULL DEFAULT (false);
ALTER TABLE `permits` ADD COLUMN `unreported` bool NOT NULL DEFAULT (false);
ALTER TABLE `permits` ADD COLUMN `statement_id` text NOT NULL DEFAULT ('');
ALTER TABLE `permits` ADD COLUMN `claimant_name` text NOT NULL DEFAULT ('');
UPDATE permits SET statement_id = (SELECT max(id) FROM receipts WHERE permit_id = permits.id AND source = 'PERSON')
WHERE id IN (SELECT permit_id FROM receipts WHERE source = 'PERSON');
UPDATE permits SET unreported = true
WHERE status = 'CLAIMED' AND effect IN ('WRITE', 'TRANSACTION') AND outcome <> 'FAILED'
  AND (unresolved OR disputed OR statement_id <> '' OR executor_says IN ('FAILED', 'UNKNOWN')
    OR (executor_says = '' AND NOT EXISTS (SELECT 1 FROM runs WHERE id = permits.run_id AND status = 'COMPLETED')));
UPDATE permits SET claimant_name = coalesce((SELECT name FROM tokens WHERE id = permits.claimant_id), claimant_id)
WHERE unreported OR statement_id <> '';
CREATE UNIQUE INDEX `one_unresolved_claim_per_action` ON `permits` (`factory`, `claimant_name`, `action_digest`) WHERE holds_action;
CREATE INDEX `permit_action_digest_factory` ON `permits` (`action_digest`, `factory`) WHERE unreported;

ALTER TABLE `runs` ADD COLUMN `open_claims` integer NOT NULL DEFAULT (0);
ALTER TABLE `runs` ADD COLUMN `seen_at` datetime NULL;
ALTER TABLE `runs` ADD COLUMN `review_at` datetime NULL;
UPDATE runs SET open_claims = (SELECT count(*) FROM permits WHERE run_id = runs.id AND status = 'CLAIMED' AND (outcome = '' OR disputed))
WHERE id IN (SELECT run_id FROM permits WHERE status = 'CLAIMED' AND (outcome = '' OR disputed));
UPDATE runs SET seen_at = strftime('%Y-%m-%d %H:%M:%S+00:00', 'now'), held = factory IN (SELECT name FROM factories WHERE paused)
WHERE kind = 'WORKER' AND card_id = '' AND ended_at IS NULL;
UPDATE runs SET review_at = created_at WHERE kind = 'WORKER' AND status = 'RUNNING';
CREATE INDEX `run_review_at` ON `runs` (`review_at`) WHERE review_at IS NOT NULL;
