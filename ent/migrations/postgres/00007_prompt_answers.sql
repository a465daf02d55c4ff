-- +goose Up
-- modify "permits" table
ALTER TABLE "permits" ADD COLUMN "prompt_answer" text NOT NULL DEFAULT '';
