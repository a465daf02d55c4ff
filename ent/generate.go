// Package ent is the generated access to the tables that ./schema declares.
package ent

//go:generate go run ./generate
