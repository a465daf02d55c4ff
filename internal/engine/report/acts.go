package report

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/ent/event"
	"github.com/andon/andon/ent/token"
	"github.com/andon/andon/internal/storage/evidence"
	"github.com/andon/andon/internal/storage/evidence/chain"
)

// maxActs bounds the events that one card's history decodes.
const maxActs = 500

// CardActKind is what was done to a card.
type CardActKind string

// CardAct is one thing that was done to a card. By is "" if a supervisor did it.
type CardAct struct {
	Kind       CardActKind
	By, Detail string
	CreatedAt  time.Time
}

// CardActs reads a card's edits, restarts and signals from its piece's evidence, oldest first.
func CardActs(ctx context.Context, db *ent.Client, card *ent.Card) (all []*CardAct, err error) {
	kinds := map[string]CardActKind{"card.edited": "EDITED", "card.restarted": "RESTARTED", "card.signalled": "SIGNALLED"}
	query := db.Event.Query().Where(event.Subject(card.PieceID), event.TypeIn(slices.Sorted(maps.Keys(kinds))...))
	acts, err := readActs(ctx, db, query.Order(ent.Desc(event.FieldSeq)).Limit(maxActs))
	for _, a := range slices.Backward(acts) {
		if a.Data.Text("cardId") == card.ID {
			all = append(all, &CardAct{Kind: kinds[a.Type], By: a.by, Detail: cmp.Or(a.Data.Text("station"), a.Data.Text("signal")), CreatedAt: a.At})
		}
	}
	return all, err
}

// FactoryPause is who began a factory's own pause, and when.
type FactoryPause struct {
	Author    string
	CreatedAt time.Time
}

// OwnPause returns a factory's own pause, or nil if it has none.
func OwnPause(ctx context.Context, db *ent.Client, factory *ent.Factory) (*FactoryPause, error) {
	if !factory.PausedItself {
		return nil, nil
	}
	query := db.Event.Query().Where(event.Subject(factory.ID), event.Type("factory.paused"))
	acts, err := readActs(ctx, db, query.Order(ent.Desc(event.FieldSeq)).Limit(1))
	if len(acts) == 0 {
		return nil, err
	}
	return &FactoryPause{Author: acts[0].by, CreatedAt: acts[0].At}, err
}

// act is a signed event with the name of its person, or else of its token. That is "" for the server's own.
type act struct {
	chain.Event[chain.Fields]
	by string
}

func readActs(ctx context.Context, db *ent.Client, query *ent.EventQuery) ([]act, error) {
	rows, err := query.All(ctx)
	if len(rows) == 0 {
		return nil, err
	}
	acts, names := make([]act, len(rows)), map[string]string{}
	for i, row := range rows {
		if acts[i].Event, err = evidence.ReadStored(string(row.Jws)); err != nil {
			return nil, err
		}
		acts[i].At, names[acts[i].Actor] = row.CreatedAt, ""
	}
	tokens, err := db.Token.Query().Where(token.IDIn(slices.Collect(maps.Keys(names))...)).Select(token.FieldName).All(ctx)
	for _, each := range tokens {
		names[each.ID] = each.Name
	}
	for i, a := range acts {
		acts[i].by = cmp.Or(a.Person.Name, a.Data.Text("author"), names[a.Actor])
	}
	return acts, err
}
