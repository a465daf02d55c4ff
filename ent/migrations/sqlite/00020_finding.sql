-- +goose Up
ALTER TABLE `work_orders` ADD COLUMN `labels` json NULL;
ALTER TABLE `items` ADD COLUMN `labels` json NULL;
ALTER TABLE `runs` ADD COLUMN `started_at` datetime NULL;
ALTER TABLE `permits` ADD COLUMN `action` text NOT NULL DEFAULT ('');
UPDATE runs SET started_at = (SELECT min(created_at) FROM events WHERE subject = runs.id AND type = 'run.started');
UPDATE permits SET action = coalesce((SELECT CAST(proposal AS text) ->> 'action' FROM attempts WHERE attempts.id = permits.attempt_id), '');
CREATE INDEX `orders_of_factory` ON `work_orders` (`factory`, `created_at`, `id`) WHERE (length(factory) > 0);
CREATE INDEX `orders_of_person` ON `work_orders` (`ordered_by`, `created_at`, `id`) WHERE (length(ordered_by) > 0);
CREATE INDEX `cards_of_factory` ON `cards` (`factory`, `created_at`, `id`) WHERE (length(factory) > 0);
CREATE INDEX `runs_of_factory` ON `runs` (`factory`, `created_at`, `id`) WHERE (length(factory) > 0);
CREATE INDEX `decisions_of_factory` ON `decisions` (`factory`, `created_at`, `id`) WHERE (length(factory) > 0);
CREATE INDEX `decisions_of_person` ON `decisions` (`person`, `created_at`, `id`) WHERE (length(person) > 0);
CREATE INDEX `permits_in_time` ON `permits` (`created_at`, `id`) WHERE (length(id) > 0);
CREATE INDEX `permits_of_factory` ON `permits` (`factory`, `created_at`, `id`) WHERE (length(factory) > 0);
CREATE INDEX `permits_of_action` ON `permits` (`action`, `created_at`, `id`) WHERE (length(action) > 0);
CREATE INDEX `permits_of_outcome` ON `permits` (`outcome`, `created_at`, `id`) WHERE (length(outcome) > 0);
CREATE INDEX `run_starter_id` ON `runs` (`starter_id`) WHERE (length(starter_id) > 0);
CREATE INDEX `decision_card_id` ON `decisions` (`card_id`) WHERE (length(card_id) > 0);

-- The indexes of words, which package search reads. A run that has a card is found by that card's words.
-- They keep no copy of the text, and name rows by rowid. No row of these tables is ever deleted, so a VACUUM renumbers none.
CREATE VIRTUAL TABLE words_of_work_orders USING fts5(words, content='', tokenize="unicode61 remove_diacritics 0 categories 'L* M* N*'");
INSERT INTO words_of_work_orders (words_of_work_orders, rank) VALUES ('secure-delete', 1);
INSERT INTO words_of_work_orders (rowid, words) SELECT rowid, substr(coalesce(CAST(labels AS text), '') || ' ' || goal, 1, 20000) FROM work_orders;
-- +goose StatementBegin
CREATE TRIGGER words_of_work_orders_insert AFTER INSERT ON work_orders BEGIN
  INSERT INTO words_of_work_orders (rowid, words) VALUES (new.rowid, substr(coalesce(CAST(new.labels AS text), '') || ' ' || new.goal, 1, 20000));
END;
CREATE TRIGGER words_of_work_orders_update AFTER UPDATE OF labels, goal ON work_orders BEGIN
  INSERT INTO words_of_work_orders (words_of_work_orders, rowid, words) VALUES ('delete', old.rowid, substr(coalesce(CAST(old.labels AS text), '') || ' ' || old.goal, 1, 20000));
  INSERT INTO words_of_work_orders (rowid, words) VALUES (new.rowid, substr(coalesce(CAST(new.labels AS text), '') || ' ' || new.goal, 1, 20000));
END;
-- +goose StatementEnd
CREATE VIRTUAL TABLE words_of_items USING fts5(words, content='', tokenize="unicode61 remove_diacritics 0 categories 'L* M* N*'");
INSERT INTO words_of_items (words_of_items, rank) VALUES ('secure-delete', 1);
INSERT INTO words_of_items (rowid, words) SELECT rowid, substr(coalesce(CAST(labels AS text), '') || ' ' || key || ' ' || ticket || ' ' || title, 1, 20000) FROM items;
-- +goose StatementBegin
CREATE TRIGGER words_of_items_insert AFTER INSERT ON items BEGIN
  INSERT INTO words_of_items (rowid, words) VALUES (new.rowid, substr(coalesce(CAST(new.labels AS text), '') || ' ' || new.key || ' ' || new.ticket || ' ' || new.title, 1, 20000));
END;
CREATE TRIGGER words_of_items_update AFTER UPDATE OF labels, key, ticket, title ON items BEGIN
  INSERT INTO words_of_items (words_of_items, rowid, words) VALUES ('delete', old.rowid, substr(coalesce(CAST(old.labels AS text), '') || ' ' || old.key || ' ' || old.ticket || ' ' || old.title, 1, 20000));
  INSERT INTO words_of_items (rowid, words) VALUES (new.rowid, substr(coalesce(CAST(new.labels AS text), '') || ' ' || new.key || ' ' || new.ticket || ' ' || new.title, 1, 20000));
END;
-- +goose StatementEnd
CREATE VIRTUAL TABLE words_of_cards USING fts5(words, content='', tokenize="unicode61 remove_diacritics 0 categories 'L* M* N*'");
INSERT INTO words_of_cards (words_of_cards, rank) VALUES ('secure-delete', 1);
INSERT INTO words_of_cards (rowid, words) SELECT rowid, substr(title, 1, 20000) FROM cards;
-- +goose StatementBegin
CREATE TRIGGER words_of_cards_insert AFTER INSERT ON cards BEGIN
  INSERT INTO words_of_cards (rowid, words) VALUES (new.rowid, substr(new.title, 1, 20000));
END;
CREATE TRIGGER words_of_cards_update AFTER UPDATE OF title ON cards BEGIN
  INSERT INTO words_of_cards (words_of_cards, rowid, words) VALUES ('delete', old.rowid, substr(old.title, 1, 20000));
  INSERT INTO words_of_cards (rowid, words) VALUES (new.rowid, substr(new.title, 1, 20000));
END;
-- +goose StatementEnd
CREATE VIRTUAL TABLE words_of_runs USING fts5(words, content='', tokenize="unicode61 remove_diacritics 0 categories 'L* M* N*'");
INSERT INTO words_of_runs (words_of_runs, rank) VALUES ('secure-delete', 1);
INSERT INTO words_of_runs (rowid, words) SELECT rowid, substr(task, 1, 20000) FROM runs WHERE card_id = '';
-- +goose StatementBegin
CREATE TRIGGER words_of_runs_insert AFTER INSERT ON runs WHEN new.card_id = '' BEGIN
  INSERT INTO words_of_runs (rowid, words) VALUES (new.rowid, substr(new.task, 1, 20000));
END;
CREATE TRIGGER words_of_runs_update AFTER UPDATE OF task ON runs WHEN new.card_id = '' BEGIN
  INSERT INTO words_of_runs (words_of_runs, rowid, words) VALUES ('delete', old.rowid, substr(old.task, 1, 20000));
  INSERT INTO words_of_runs (rowid, words) VALUES (new.rowid, substr(new.task, 1, 20000));
END;
-- +goose StatementEnd
CREATE VIRTUAL TABLE words_of_decisions USING fts5(words, content='', tokenize="unicode61 remove_diacritics 0 categories 'L* M* N*'");
INSERT INTO words_of_decisions (words_of_decisions, rank) VALUES ('secure-delete', 1);
INSERT INTO words_of_decisions (rowid, words) SELECT rowid, substr(reason || ' ' || guidance || ' ' || situation, 1, 20000) FROM decisions;
-- +goose StatementBegin
CREATE TRIGGER words_of_decisions_insert AFTER INSERT ON decisions BEGIN
  INSERT INTO words_of_decisions (rowid, words) VALUES (new.rowid, substr(new.reason || ' ' || new.guidance || ' ' || new.situation, 1, 20000));
END;
CREATE TRIGGER words_of_decisions_update AFTER UPDATE OF reason, guidance, situation ON decisions BEGIN
  INSERT INTO words_of_decisions (words_of_decisions, rowid, words) VALUES ('delete', old.rowid, substr(old.reason || ' ' || old.guidance || ' ' || old.situation, 1, 20000));
  INSERT INTO words_of_decisions (rowid, words) VALUES (new.rowid, substr(new.reason || ' ' || new.guidance || ' ' || new.situation, 1, 20000));
END;
-- +goose StatementEnd
