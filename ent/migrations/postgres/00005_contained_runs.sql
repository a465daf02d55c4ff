-- +goose Up
-- modify "runs" table
ALTER TABLE "runs" ADD COLUMN "contained" boolean NOT NULL DEFAULT false;
