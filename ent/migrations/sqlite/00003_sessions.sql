-- +goose Up
-- create index "decision_factory_id" to table: "decisions"
CREATE INDEX `decision_factory_id` ON `decisions` (`factory`, `id`);
-- create "sessions" table
CREATE TABLE `sessions` (`id` text NOT NULL, `hash` text NOT NULL, `token_hash` text NOT NULL, `link` bool NOT NULL, `expires_at` datetime NOT NULL, PRIMARY KEY (`id`));
-- create index "session_hash" to table: "sessions"
CREATE UNIQUE INDEX `session_hash` ON `sessions` (`hash`);
-- create index "session_expires_at" to table: "sessions"
CREATE INDEX `session_expires_at` ON `sessions` (`expires_at`);
