package robustness

import (
	"slices"
	"time"

	"entgo.io/ent/dialect/sql"

	"github.com/andon/andon/ent"
	entgrant "github.com/andon/andon/ent/grant"
	entrun "github.com/andon/andon/ent/run"
	"github.com/andon/andon/internal/engine/gate"
	"github.com/andon/andon/internal/engine/grant"
)

// allowLike approves what a run holds with a standing grant, which is often too small or too short for what follows.
func (w *world) allowLike(run *ent.Run) error {
	request := gate.GrantRequest{
		OfferRequest: gate.OfferRequest{RunID: run.ID, Scope: pick(w.dice, grant.Run, grant.Order, grant.Factory, grant.Factory)},
		ExpiresAt:    pick(w.dice, nil, nil, new(w.now().Add(5*time.Minute))),
		MaxUses:      pick(w.dice, nil, new(1), new(2)),
	}
	offer, err := w.Gate.OfferGrant(w.owner, request.OfferRequest)
	if err != nil {
		return err
	}
	request.Code = offer.Code
	made, err := w.Gate.Grant(w.owner, request)
	if err == nil && len(made.Settled) > 0 {
		w.reached["settled by a grant"]++
	}
	return err
}

// peekOften has two new agents keep asking for one action, which is what wears a grant out, and a person tire of being asked.
func (w *world) peekOften() bool {
	earlier := len(w.shifts)
	w.startAlone()
	w.startAlone()
	pair := slices.Clone(w.shifts[min(earlier, len(w.shifts)):])
	for range 4 {
		for _, s := range pair {
			s.last = &gate.Action{Action: "peek"}
			_ = w.attempt(s) // Its run may be paused.
			s.last = nil
		}
		for _, s := range pair {
			if run := all(w, w.db.Run.Query().Where(entrun.ID(s.run.ID)))[0]; run.HeldProposal != nil && w.chance(0.7) {
				w.doOneOf(deed{"allow like calls", func() error { return w.allowLike(run) }})
			}
			w.attach(s)
		}
	}
	if len(all(w, w.db.Grant.Query().Where(entgrant.MaxUsesGT(0), sql.FieldsEQ(entgrant.FieldUses, entgrant.FieldMaxUses)))) > 0 {
		w.reached["grant used up"]++
	}
	return true
}

// revokeGrant waits for a grant to have been used, so that there is someone to go on trying.
func (w *world) revokeGrant() bool {
	return withOne(w.dice, all(w, w.db.Grant.Query().Where(entgrant.RevokedAtIsNil(), entgrant.UsesGT(0))), func(g *ent.Grant) {
		w.doOneOf(deed{"revoke a grant", func() error { return errorOf(grant.Revoke(w.owner, w.Store, g.ID)) }})
		w.reached["grant revoked after use"]++
	})
}
