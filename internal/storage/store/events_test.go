package store_test

import (
	"database/sql"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	. "github.com/andon/andon/internal/test/servertest"
)

func TestTheDatabaseItselfRefusesToChangeAnEvent(t *testing.T) {
	EachWorld(t, "{format: 1, name: shop}", func(t *testing.T, w *World) {
		driver, source, trick := "sqlite", filepath.Join(w.Deployment.Config.DataDir, "andon.db")+"?_pragma=busy_timeout(10000)", "INSERT OR REPLACE INTO events SELECT * FROM events"
		if url := w.Deployment.Config.DatabaseURL; url != "" {
			driver, source, trick = "postgres", url, "TRUNCATE events"
		}
		db := Must(sql.Open(driver, source))(t)
		defer func() { require.NoError(t, db.Close()) }()

		for _, statement := range []string{"UPDATE events SET jws = ''", "DELETE FROM events", trick} {
			_, err := db.ExecContext(t.Context(), statement)
			require.ErrorContains(t, err, "a signed event is never changed or removed", statement)
		}
	})
}
