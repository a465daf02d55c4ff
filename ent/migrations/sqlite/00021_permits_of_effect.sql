-- +goose Up
-- create index "permits_of_effect" to table: "permits"
CREATE INDEX `permits_of_effect` ON `permits` (`effect`, `created_at`, `id`) WHERE (length(effect) > 0);
