package work

import (
	"context"

	"github.com/andon/andon/ent"
	entrun "github.com/andon/andon/ent/run"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/engine/factory"
)

// Queue is how one of a factory's queues stands.
type Queue struct {
	Name            string
	Queued, Running int
	// Hold is nil unless it is held.
	Hold *domain.Hold
}

// Queues lists the queues that a factory's stations name.
func (s *Service) Queues(ctx context.Context, current *factory.Current) ([]*Queue, error) {
	var groups []struct {
		Queue  string           `sql:"queue"`
		Status domain.RunStatus `sql:"status"`
		Count  int              `sql:"count"`
	}
	err := s.Store.Read.Run.Query().Where(entrun.Factory(current.Name), entrun.StatusIn(domain.RunQueued, domain.RunRunning)).
		GroupBy(entrun.FieldQueue, entrun.FieldStatus).Aggregate(ent.Count()).Scan(ctx, &groups)

	queues, byName := []*Queue{}, map[string]*Queue{}
	for _, name := range current.Definition.Queues() {
		byName[name] = &Queue{Name: name, Hold: current.Holds.On(name)}
		queues = append(queues, byName[name])
	}
	for _, group := range groups {
		switch queue := byName[group.Queue]; {
		case queue == nil:
		case group.Status == domain.RunQueued:
			queue.Queued = group.Count
		default:
			queue.Running = group.Count
		}
	}
	return queues, err
}
