package work

import (
	"cmp"
	"context"
	"slices"

	"github.com/andon/andon/internal/base/document"
	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/engine/access"
	"github.com/andon/andon/internal/engine/presence"
)

const maxWorkerName = 100

// identify says which worker a request for work comes from.
func (s *Service) identify(ctx context.Context, request TakeRequest) (presence.Identity, error) {
	if len(request.Worker) > maxWorkerName {
		return presence.Identity{}, fault.New(fault.InvalidInput, "worker must have at most %d bytes", maxWorkerName)
	}
	caller := access.From(ctx)
	name := cmp.Or(s.Store.Secrets.Text(request.Worker), caller.Name)
	return presence.Identity{Factory: request.Factory, Queue: request.Queue, TokenID: caller.TokenID, Name: name}, nil
}

// checkQueue refuses to wait where no work can come.
func (s *Service) checkQueue(ctx context.Context, request TakeRequest) error {
	current, err := s.Factories.Get(ctx, s.Store.Read, request.Factory)
	if err != nil || !request.RequireQueue {
		return err
	}
	if queues := current.Definition.Queues(); !slices.Contains(queues, request.Queue) {
		return fault.New(fault.NotFound, "no station of factory %s has the queue %q%s", request.Factory, request.Queue, document.Suggest(request.Queue, queues))
	}
	return nil
}
