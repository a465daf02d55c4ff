-- +goose Up
ALTER TABLE "work_orders" ADD COLUMN "labels" json NULL;
ALTER TABLE "items" ADD COLUMN "labels" json NULL;
ALTER TABLE "runs" ADD COLUMN "started_at" timestamptz NULL;
ALTER TABLE "permits" ADD COLUMN "action" text NOT NULL DEFAULT '';
UPDATE runs SET started_at = (SELECT min(created_at) FROM events WHERE subject = runs.id AND type = 'run.started');
-- The name is cut out as text, since PostgreSQL refuses to look into JSON whose arguments hold \u0000.
UPDATE permits SET action = coalesce(substring(attempts.proposal::text from '"action": ?("(?:[^"\\]|\\.)*")')::json #>> '{}', '')
  FROM attempts WHERE attempts.id = permits.attempt_id;
CREATE INDEX "orders_of_factory" ON "work_orders" ("factory", "created_at", "id") WHERE (length(factory) > 0);
CREATE INDEX "orders_of_person" ON "work_orders" ("ordered_by", "created_at", "id") WHERE (length(ordered_by) > 0);
CREATE INDEX "cards_of_factory" ON "cards" ("factory", "created_at", "id") WHERE (length(factory) > 0);
CREATE INDEX "runs_of_factory" ON "runs" ("factory", "created_at", "id") WHERE (length(factory) > 0);
CREATE INDEX "decisions_of_factory" ON "decisions" ("factory", "created_at", "id") WHERE (length(factory) > 0);
CREATE INDEX "decisions_of_person" ON "decisions" ("person", "created_at", "id") WHERE (length(person) > 0);
CREATE INDEX "permits_in_time" ON "permits" ("created_at", "id") WHERE (length(id) > 0);
CREATE INDEX "permits_of_factory" ON "permits" ("factory", "created_at", "id") WHERE (length(factory) > 0);
CREATE INDEX "permits_of_action" ON "permits" ("action", "created_at", "id") WHERE (length(action) > 0);
CREATE INDEX "permits_of_outcome" ON "permits" ("outcome", "created_at", "id") WHERE (length(outcome) > 0);
CREATE INDEX "run_starter_id" ON "runs" ("starter_id") WHERE (length(starter_id) > 0);
CREATE INDEX "decision_card_id" ON "decisions" ("card_id") WHERE (length(card_id) > 0);

-- The indexes of words, which package search reads. A run that has a card is found by that card's words.
-- Punctuation becomes spaces, or the parser would keep paths, addresses and the -12 of ACME-12 whole.
CREATE FUNCTION words_of(text) RETURNS tsvector LANGUAGE sql IMMUTABLE PARALLEL SAFE COST 1000
  AS $$ SELECT to_tsvector('simple', regexp_replace(left($1, 20000), '[\x01-\x2f\x3a-\x40\x5b-\x60\x7b-\xa9\xab-\xb1\xb4\xb6-\xb8\xbb\xbf\x2000-\x206f]+', ' ', 'g')) $$;
CREATE INDEX words_of_work_orders ON work_orders USING gin (words_of(coalesce(labels::text, '') || ' ' || goal));
CREATE INDEX words_of_items ON items USING gin (words_of(coalesce(labels::text, '') || ' ' || key || ' ' || ticket || ' ' || title));
CREATE INDEX words_of_cards ON cards USING gin (words_of(title));
CREATE INDEX words_of_runs ON runs USING gin (words_of(task)) WHERE length(card_id) = 0;
CREATE INDEX words_of_decisions ON decisions USING gin (words_of(reason || ' ' || guidance || ' ' || situation));
