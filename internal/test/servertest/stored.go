package servertest

import (
	"database/sql"
	"strings"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/internal/engine"
)

// OnStatement is an adjustment that shows a function each SQL statement of a server.
func OnStatement(see func(query string)) func(*Deployment) {
	return WithEngine(func(config *engine.Config) { config.Store.OnStatement = see })
}

// Dump returns every cell of every table.
func (w *World) Dump() string {
	w.t.Helper()
	var cells strings.Builder
	for _, table := range ent.Tables {
		for _, column := range table.Columns {
			rows := Must(w.Server.Engine().Store.Read.QueryContext(w.t.Context(), `SELECT "`+column.Name+`" FROM "`+table.Name+`"`))(w.t)
			for rows.Next() {
				var cell sql.NullString
				require.NoError(w.t, rows.Scan(&cell))
				cells.WriteString(cell.String)
			}
			require.NoError(w.t, rows.Err())
		}
	}
	return cells.String()
}
