package work

import (
	"context"

	"github.com/andon/andon/ent"
	entcard "github.com/andon/andon/ent/card"
	"github.com/andon/andon/internal/base/domain"
)

// Occupancy counts the live cards of one status at one station.
type Occupancy struct {
	Workflow string            `sql:"workflow"`
	Station  string            `sql:"station"`
	Status   domain.CardStatus `sql:"status"`
	Cards    int               `sql:"count"`
}

// Occupancy counts a factory's live cards. It names their statuses, so that the index skips what has finished.
func (s *Service) Occupancy(ctx context.Context, factory string) (counts []*Occupancy, err error) {
	live := entcard.StatusIn(domain.CardQueued, domain.CardRunning, domain.CardWaiting, domain.CardStuck, domain.CardSuperseded, domain.CardPaused)
	err = s.Store.Read.Card.Query().Where(entcard.Factory(factory), live).
		GroupBy(entcard.FieldWorkflow, entcard.FieldStation, entcard.FieldStatus).Aggregate(ent.Count()).Scan(ctx, &counts)
	return counts, err
}
