package testenv

import (
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"
)

// DumpPostgres returns a database as SQL that any driver can run, on older servers too.
func DumpPostgres(t testing.TB, url string) []byte {
	t.Helper()
	dump := exec.CommandContext(t.Context(), filepath.Join(requirePostgres(t), "pg_dump"), "--inserts", "--no-owner", "--no-privileges", "--dbname", url)
	dump.Stderr = t.Output()
	script, err := dump.Output()
	if err != nil {
		t.Fatalf("pg_dump: %v", err)
	}
	// Only psql knows the first, and only PostgreSQL 17 and later the second.
	return regexp.MustCompile(`(?m)^(\\(un)?restrict |SET transaction_timeout ).*\n`).ReplaceAll(script, nil)
}
