-- +goose Up
ALTER TABLE `permits` ADD COLUMN `prompt_answer` text NOT NULL DEFAULT ('');
