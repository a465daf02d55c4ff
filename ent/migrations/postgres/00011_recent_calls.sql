-- +goose Up
-- modify "runs" table
ALTER TABLE "runs" ADD COLUMN "recent_calls" json NULL;
