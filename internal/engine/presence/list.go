package presence

import (
	"context"
	"time"

	"github.com/andon/andon/ent"
	entrun "github.com/andon/andon/ent/run"
	entworker "github.com/andon/andon/ent/worker"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/storage/store"
)

const (
	// presentFor outlasts the longest wait for work, and the delay in saving it.
	presentFor = 90 * time.Second
	maxListed  = 100
)

// Worker is a row of the list, with what the worker holds now.
type Worker struct {
	*ent.Worker
	Present         bool
	Running, Paused int
}

// List returns the workers of a factory that were seen last, latest first.
func List(ctx context.Context, db *store.Store, factory string) ([]*Worker, error) {
	rows, err := db.Read.Worker.Query().Where(entworker.Factory(factory)).
		Order(ent.Desc(entworker.FieldLastSeenAt), ent.Asc(entworker.FieldName, entworker.FieldQueue)).Limit(maxListed).All(ctx)
	if err != nil {
		return nil, err
	}
	var held []struct {
		Queue    string           `sql:"queue"`
		HolderID string           `sql:"holder_id"`
		Worker   string           `sql:"worker"`
		Status   domain.RunStatus `sql:"status"`
		Count    int              `sql:"count"`
	}
	err = db.Read.Run.Query().Where(entrun.Factory(factory), entrun.StatusIn(domain.RunRunning, domain.RunPaused)).
		GroupBy(entrun.FieldQueue, entrun.FieldHolderID, entrun.FieldWorker, entrun.FieldStatus).Aggregate(ent.Count()).Scan(ctx, &held)
	running, paused := map[Identity]int{}, map[Identity]int{}
	for _, runs := range held {
		counts := running
		if runs.Status == domain.RunPaused {
			counts = paused
		}
		counts[Identity{factory, runs.Queue, runs.HolderID, runs.Worker}] = runs.Count
	}
	workers := make([]*Worker, len(rows))
	for i, row := range rows {
		who := Identity{factory, row.Queue, row.TokenID, row.Name}
		workers[i] = &Worker{Worker: row, Present: db.Now().Sub(row.LastSeenAt) <= presentFor, Running: running[who], Paused: paused[who]}
	}
	return workers, err
}
