-- +goose Up
ALTER TABLE `cards` ADD COLUMN `commits` json NULL;
ALTER TABLE `items` ADD COLUMN `landing` json NULL;
