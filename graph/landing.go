package graph

import (
	"context"
	"encoding/json"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/graph/generated"
	"github.com/andon/andon/graph/model"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/engine/work"
	"github.com/andon/andon/internal/storage/allowance"
)

type dependencyResolver struct{ *resolver }

func (r *resolver) Dependency() generated.DependencyResolver { return dependencyResolver{r} }

func (r mutationResolver) LandingRecord(ctx context.Context, input model.LandingRecordInput) (*model.WorkOrderPayload, error) {
	return orderAfter(ctx, input.WorkOrderID, r.Work.RecordLandings(ctx, input.WorkOrderID, input.Landings))
}

func (r mutationResolver) LandingDismiss(ctx context.Context, input model.WorkOrderInput) (*model.WorkOrderPayload, error) {
	return orderAfter(ctx, input.WorkOrderID, r.Work.DismissConflicts(ctx, input.WorkOrderID))
}

func (r inboxEntryResolver) Unlanded(ctx context.Context, entry *ent.InboxEntry) ([]*ent.Item, error) {
	if entry.Kind != domain.InboxMergeConflict || entry.SettledAt != nil {
		return nil, nil
	}
	items, err := allowance.Read(ctx, func(ctx context.Context) ([]*ent.Item, error) {
		return work.Landings(r.Store.Read, entry.OrderID).Where(onlyNeededColumns(ctx)).All(ctx)
	})
	items = work.Unsettled(items)
	for _, item := range items {
		loadersOf(ctx).expectLinks(item)
	}
	return items, err
}

func (cardResolver) Dependencies(ctx context.Context, card *ent.Card) ([]*work.Dependency, error) {
	return loadersOf(ctx).dependencies.load(ctx, card.PieceID)
}

// fetchDependencies announces the dependencies' cards, which hold their artifacts and commits.
func (l *loaders) fetchDependencies(db *ent.Client) func(context.Context, ...string) (map[string][]*work.Dependency, error) {
	return func(ctx context.Context, pieceIDs ...string) (map[string][]*work.Dependency, error) {
		byPiece, err := work.DependenciesOf(ctx, db, pieceIDs...)
		for _, dependencies := range byPiece {
			for _, dependency := range dependencies {
				l.cards.expect(dependency.CardID)
			}
		}
		return byPiece, err
	}
}

func (dependencyResolver) Artifacts(ctx context.Context, dependency *work.Dependency) (json.RawMessage, error) {
	card, err := loadersOf(ctx).cards.load(ctx, dependency.CardID)
	if err != nil || len(card.Artifacts) == 0 {
		return json.RawMessage("{}"), err
	}
	return json.Marshal(card.Artifacts)
}

func (dependencyResolver) Commits(ctx context.Context, dependency *work.Dependency) (*domain.Commits, error) {
	card, err := loadersOf(ctx).cards.load(ctx, dependency.CardID)
	return orZero(card).Commits, err
}
