package evidence_test

import (
	"crypto/ed25519"
	"crypto/x509"
	"database/sql"
	"encoding/base64"
	"encoding/hex"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/internal/storage/evidence"
	. "github.com/andon/andon/internal/test/servertest"
)

// dump returns every cell of every table.
func dump(t *testing.T, w *World) string {
	t.Helper()
	driver, source := "sqlite", filepath.Join(w.Deployment.Config.DataDir, "andon.db")
	if url := w.Deployment.Config.DatabaseURL; url != "" {
		driver, source = "postgres", url
	}
	db := Must(sql.Open(driver, source))(t)
	var cells strings.Builder
	for _, table := range ent.Tables {
		for _, column := range table.Columns {
			rows := Must(db.QueryContext(t.Context(), `SELECT "`+column.Name+`" FROM "`+table.Name+`"`))(t)
			for rows.Next() {
				var cell sql.NullString
				require.NoError(t, rows.Scan(&cell))
				cells.WriteString(cell.String)
			}
			require.NoError(t, rows.Err())
		}
	}
	require.NoError(t, db.Close())
	return cells.String()
}

func TestOnlyThePublicHalfOfAKeyIsInTheDatabase(t *testing.T) {
	t.Parallel()
	EachWorld(t, shop, func(t *testing.T, w *World) {
		w.Place("a w/code")
		w.Claim("coder").Complete("")
		key, cells := Must(evidence.LoadKey(filepath.Join(w.Deployment.Config.DataDir, "signing-key.pem")))(t), dump(t, w)

		require.Contains(t, cells, string(key[ed25519.SeedSize:]))
		for _, secret := range [][]byte{key.Seed(), Must(x509.MarshalPKCS8PrivateKey(key))(t)} {
			for _, form := range []string{string(secret), hex.EncodeToString(secret), base64.RawStdEncoding.EncodeToString(secret), base64.RawURLEncoding.EncodeToString(secret)} {
				require.NotContains(t, cells, form)
			}
		}
	})
}
