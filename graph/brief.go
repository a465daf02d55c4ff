package graph

import (
	"context"
	"encoding/json"

	"github.com/andon/andon/ent"
)

func (r decisionResolver) Brief(ctx context.Context, d *ent.Decision) (json.RawMessage, error) {
	kept, err := r.Store.Read.Brief.Get(ctx, d.ID)
	if err != nil {
		return nil, ent.MaskNotFound(err)
	}
	return r.Store.Secrets.JSON(kept.Facts), nil // An earlier version stored them whole.
}

func (r attemptResolver) GuardianBrief(ctx context.Context, attempt *ent.Attempt) (json.RawMessage, error) {
	brief, err := r.Gate.PastBrief(ctx, attempt)
	if brief == nil || err != nil {
		return nil, err
	}
	facts, err := json.Marshal(brief)
	return r.Store.Secrets.JSON(facts), err
}
