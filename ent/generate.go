// Package ent is the generated access to the tables that ./schema declares.
package ent

//go:generate go tool ent generate --feature sql/modifier,sql/execquery --template ./template ./schema
