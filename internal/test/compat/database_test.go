package compat_test

import (
	"database/sql"
	"database/sql/driver"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/internal/base/packed"
	"github.com/andon/andon/internal/storage/store"
	. "github.com/andon/andon/internal/test/servertest"
	"github.com/andon/andon/internal/test/testenv"
)

func storeOf(d *Deployment) store.Config {
	return store.Config{SQLitePath: filepath.Join(d.Config.DataDir, "andon.db"), PostgresURL: d.Config.DatabaseURL}
}

// dump returns a database without its signing key: SQLite's as its file, and PostgreSQL's as SQL.
func dump(t *testing.T, d *Deployment) []byte {
	t.Helper()
	if url := d.Config.DatabaseURL; url != "" {
		return testenv.DumpPostgres(t, url)
	}
	file := filepath.Join(t.TempDir(), "copy")
	require.NoError(t, store.CopySQLite(t.Context(), storeOf(d).SQLitePath, file))
	return Must(os.ReadFile(file))(t)
}

// restore puts a dump in place of a deployment's database.
func restore(t *testing.T, d *Deployment, dump []byte) {
	t.Helper()
	if d.Config.DatabaseURL == "" {
		require.NoError(t, os.WriteFile(storeOf(d).SQLitePath, dump, 0o600))
		return
	}
	d.Config.DatabaseURL = testenv.Postgres(t, nil)
	execSQL(t, d, string(dump))
}

func execSQL(t *testing.T, d *Deployment, statement string, args ...any) {
	t.Helper()
	driver, source := "postgres", d.Config.DatabaseURL
	if source == "" {
		driver, source = "sqlite", storeOf(d).SQLitePath
	}
	db := Must(sql.Open(driver, source))(t)
	Must(db.ExecContext(t.Context(), statement, args...))(t)
	require.NoError(t, db.Close())
}

// tables holds values by table, row and column.
type tables map[string]map[string]map[string]json.RawMessage

// readTables migrates a database, and returns each row as this build would write it back.
// A column, or a key inside one, that the build no longer knows is thus missing.
func readTables(t *testing.T, d *Deployment) tables {
	t.Helper()
	db := Must(store.Open(t.Context(), storeOf(d)))(t)
	defer func() { require.NoError(t, db.Close()) }()

	all := tables{}
	for field, table := range reflect.ValueOf(db.Read).Elem().Fields() {
		if !field.IsExported() || !table.MethodByName("Query").IsValid() {
			continue
		}
		// This is db.Read.TABLE.Query().AllX(ctx), for tables that are added later too.
		rows := table.MethodByName("Query").Call(nil)[0].MethodByName("AllX").Call([]reflect.Value{reflect.ValueOf(t.Context())})[0]
		name := reflect.Zero(rows.Type().Elem()).Interface().(ent.Row).Table()
		all[name] = map[string]map[string]json.RawMessage{}
		for _, row := range rows.Seq2() {
			cells := map[string]json.RawMessage{}
			for _, cell := range row.Interface().(ent.Row).Cells() {
				cells[cell.Column] = cellAsJSON(t, cell)
			}
			all[name][fmt.Sprint(row.Elem().FieldByName("ID"))] = cells
		}
	}
	return all
}

func cellAsJSON(t *testing.T, cell ent.Cell) json.RawMessage {
	t.Helper()
	if jws, ok := cell.Value.(packed.JWS); ok {
		cell.Value = string(jws) // What was read, and not how it would be written now.
	}
	value := Must(driver.DefaultParameterConverter.ConvertValue(cell.Value))(t)
	if document, ok := value.([]byte); ok && json.Valid(document) {
		return document
	}
	if moment, ok := value.(time.Time); ok {
		value = moment.UTC()
	}
	return Must(json.Marshal(value))(t)
}
