package work

import (
	"cmp"
	"context"
	"slices"

	"github.com/andon/andon/internal/base/document"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/engine/access"
	"github.com/andon/andon/internal/engine/factory"
	"github.com/andon/andon/internal/engine/presence"
)

const maxWorkerName = 100

// identify says which worker a request for work comes from.
func (s *Service) identify(ctx context.Context, request TakeRequest) (presence.Identity, error) {
	if len(request.Worker) > maxWorkerName {
		return presence.Identity{}, fault.New(fault.InvalidInput, "worker must have at most %d bytes", maxWorkerName)
	}
	caller := access.From(ctx)
	name := cmp.Or(s.Store.Secrets.Text(request.Worker), caller.TokenName)
	return presence.Identity{Factory: request.Factory, Queue: request.Queue, TokenID: caller.TokenID, Name: name}, nil
}

// checkQueue is for a request that found no run. It refuses to wait where no work can come, and ends
// a hold that only waited for a worker, which it reports.
func (s *Service) checkQueue(ctx context.Context, request TakeRequest) (resumed bool, err error) {
	current, err := s.Factories.Get(ctx, s.Store.Read, request.Factory)
	if err == nil && request.RequireQueue {
		err = requireQueue(current, request.Queue)
	}
	if err != nil {
		return false, err
	}
	hold := current.Holds.On(request.Queue)
	if hold == nil || hold.Kind != domain.HoldNoWorker {
		return false, nil
	}
	return true, s.endHold(ctx, request.Factory, hold.ID, domain.EndedByWorker)
}

func requireQueue(current *factory.Current, queue string) error {
	if queues := current.Definition.Queues(); !slices.Contains(queues, queue) {
		return fault.New(fault.NotFound, "no station of factory %s has the queue %.80q%s", current.Name, queue, document.Suggest(queue, queues))
	}
	return nil
}
