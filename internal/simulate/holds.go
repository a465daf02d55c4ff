package simulate

import (
	"context"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/storage/store"
)

func (s *simulation) holds(ctx context.Context) (domain.Holds, error) {
	current, err := s.engine.Factories.Get(ctx, s.engine.Store.Read, s.factory.Name)
	if err != nil {
		return nil, err
	}
	return current.Holds, nil
}

func (s *simulation) resumeQueue(ctx context.Context, holdID string) error {
	holds, err := s.holds(ctx)
	if err != nil {
		return err
	}
	return s.engine.Work.ResumeQueue(ctx, s.factory.Name, holds.Open(holdID).Queue)
}

func (s *simulation) tellOfHold(tx *store.Tx, fact store.Fact) {
	factory, queue := rowOf[*ent.Factory](tx, fact.Subject), textOf(fact, "queue")
	switch hold := factory.Holds.Open(textOf(fact, "holdId")); fact.Type {
	case "queue.held":
		s.tellf("", Step{Kind: Held}, "The queue %s is held, since %s.", queue, hold.Reason())
	case "queue.probed":
		s.tellf(rowOf[*ent.Run](tx, hold.ProbeID).CardID, Step{Kind: Held}, "The queue %s lets this card through, to try.", queue)
	case "queue.resumed":
		s.tellf("", Step{Kind: Held}, "The queue %s resumes, since %s.", queue, domain.HoldEnding(textOf(fact, "reason")).Reason())
	}
}

// capHold returns the factory's hold if it has reached a cap, or nil.
func (s *simulation) capHold(ctx context.Context) (*domain.CapHold, error) {
	current, err := s.engine.Factories.Get(ctx, s.engine.Store.Read, s.factory.Name)
	if err != nil {
		return nil, err
	}
	return current.CapHold, nil
}

func (s *simulation) tellOfCap(tx *store.Tx, fact store.Fact) {
	if hold := rowOf[*ent.Factory](tx, fact.Subject).CapHold; hold != nil {
		s.tellf("", Step{Kind: Held}, "The factory reaches its cap of %s, which holds its queues.", hold.Limit)
	} else {
		s.tellf("", Step{Kind: Held}, "A new period begins, and the factory's queues resume.")
	}
}
