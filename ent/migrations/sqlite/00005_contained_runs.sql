-- +goose Up
ALTER TABLE `runs` ADD COLUMN `contained` bool NOT NULL DEFAULT (false);
