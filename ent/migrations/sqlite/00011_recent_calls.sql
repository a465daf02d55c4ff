-- +goose Up
ALTER TABLE `runs` ADD COLUMN `recent_calls` json NULL;
