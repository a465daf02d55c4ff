package robustness

import (
	"time"

	"github.com/andon/andon/ent"
	entgrant "github.com/andon/andon/ent/grant"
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

// revokeGrant waits for a grant to have been used, so that there is someone to go on trying.
func (w *world) revokeGrant() bool {
	return withOne(w.dice, all(w, w.db.Grant.Query().Where(entgrant.RevokedAtIsNil(), entgrant.UsesGT(0))), func(g *ent.Grant) {
		w.doOneOf(deed{"revoke a grant", func() error { return errorOf(grant.Revoke(w.owner, w.Store, g.ID)) }})
		w.reached["grant revoked after use"]++
	})
}
