-- +goose Up
-- create "briefs" table
CREATE TABLE "briefs" ("id" text NOT NULL COLLATE "C", "facts" json NULL, PRIMARY KEY ("id"));
