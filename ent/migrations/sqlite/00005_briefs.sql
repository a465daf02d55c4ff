-- +goose Up
-- create "briefs" table
CREATE TABLE `briefs` (`id` text NOT NULL, `facts` json NULL, PRIMARY KEY (`id`));
