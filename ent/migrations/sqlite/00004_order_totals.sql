-- +goose Up
-- create "order_totals" table
CREATE TABLE `order_totals` (`id` text NOT NULL, `budget_version` integer NOT NULL, `spent` json NULL, PRIMARY KEY (`id`));
