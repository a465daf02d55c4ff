package server_test

import (
	"strings"
	"testing"

	"github.com/andon/andon/internal/test/manualtest"
	. "github.com/andon/andon/internal/test/servertest"
)

func TestTheManualHasEveryRoute(t *testing.T) {
	t.Parallel()
	var rows [][]string
	for _, pattern := range Start(t, SQLite).Patterns() {
		if method, path, rest := strings.Cut(pattern, " /api/v1"); rest && path != "/openapi.json" {
			rows = append(rows, []string{manualtest.Code(method + " " + path)})
		}
	}
	manualtest.KeepTable(t, "../docs/api.md", "routes", rows)
}
