// Package migrations holds the versioned migrations, one folder for each dialect.
//
// After a change to the schema, `go test ./internal/storage/store -run Migrations -write NAME` adds
// the next one. A released migration is never edited.
package migrations

import "embed"

// Files has the folders "sqlite" and "postgres", in goose's format.
//
//go:embed sqlite/*.sql postgres/*.sql
var Files embed.FS
