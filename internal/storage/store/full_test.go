package store_test

import (
	"log/slog"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/storage/invariant"
	"github.com/andon/andon/internal/storage/store"
	. "github.com/andon/andon/internal/test/servertest"
)

// A cap on its pages gives SQLite the same error as a full disk.
func TestAFullDiskFailsWritesAndCorruptsNothing(t *testing.T) {
	t.Parallel()
	const shop = "{format: 1, name: shop, workflows: {docs: {intakes: write, stations: {write: {queue: writer, next: done}}}}}"
	w := NewWorld(t, SQLite, shop, func(d *Deployment) { d.Config.Logger = slog.New(slog.DiscardHandler) })
	db, placed := w.Server.Engine().Store, w.Place("a docs/write")
	capPages := func(pages string) { execute(t, db, "PRAGMA max_page_count = "+pages) }
	large := client.WorkOrderCreateInput{
		Factory: "shop", Goal: "Write", Items: []client.WorkOrderItemInput{{Key: "a", Title: "A", Intake: "docs/write", Input: []byte(`"` + strings.Repeat("x", 1<<19) + `"`)}},
	}

	capPages("1") // It is raised to what is in use.
	_, err := w.CreateWorkOrder(t.Context(), large)
	require.Equal(t, client.CodeUnavailable, client.CodeOf(err))
	require.ErrorContains(t, err, "disk is full")
	require.Equal(t, "Ship it", w.Order(placed).Goal)

	capPages("1000000")
	Must(w.CreateWorkOrder(t.Context(), large))(t)
	report := Must(invariant.Check(t.Context(), db.Read))(t)
	require.Empty(t, report.Violations)
	require.Equal(t, 2, report.Orders)
	require.Contains(t, Must(store.Check(t.Context(), store.Config{SQLitePath: filepath.Join(w.Deployment.Config.DataDir, "andon.db")}))(t), "is sound")
}
