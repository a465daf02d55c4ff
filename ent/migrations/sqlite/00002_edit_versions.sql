-- +goose Up
-- add column "version" to table: "cards"
ALTER TABLE `cards` ADD COLUMN `version` integer NOT NULL DEFAULT 0;
-- add column "budget_version" to table: "work_orders"
ALTER TABLE `work_orders` ADD COLUMN `budget_version` integer NOT NULL DEFAULT 0;
-- an item that may yet be replanned takes the edits that were made to its card
UPDATE items SET title = cards.title, input = cards.input FROM cards
WHERE cards.id = items.card_id AND NOT items.met AND items.status IN ('ACTIVE', 'UNMET', 'COVERED');
