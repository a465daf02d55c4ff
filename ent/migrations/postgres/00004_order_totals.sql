-- +goose Up
-- create "order_totals" table
CREATE TABLE "order_totals" ("id" text NOT NULL COLLATE "C", "budget_version" bigint NOT NULL, "spent" json NULL, PRIMARY KEY ("id"));
