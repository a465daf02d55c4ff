package robustness

import (
	"time"

	"github.com/stretchr/testify/require"

	entgrant "github.com/andon/andon/ent/grant"
	entrun "github.com/andon/andon/ent/run"
	"github.com/andon/andon/ent/workorder"
	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/engine/grant"
)

// erase tries to erase any work, most often work that has ended. Its agents and services go on sending what they had to say.
func (w *world) erase() bool {
	var deeds []deed
	for _, order := range all(w, w.db.WorkOrder.Query().Where(workorder.ErasedAtIsNil())) {
		if order.EndedAt != nil || w.chance(0.1) {
			deeds = append(deeds, deed{"erase an order", func() error { return w.Erase.Order(w.owner, order.ID) }})
		}
	}
	for _, run := range all(w, w.db.Run.Query().Where(entrun.OrderID(""), entrun.ErasedAtIsNil())) {
		if run.EndedAt != nil || w.chance(0.1) {
			deeds = append(deeds, deed{"erase a run", func() error { return w.Erase.Run(w.owner, run.ID) }})
		}
	}
	return withOne(w.dice, deeds, func(chosen deed) {
		switch err := w.try(chosen.name, chosen.do); {
		case err == nil:
			w.reached[chosen.name]++
		case fault.Is(err, fault.UnresolvedDispatch):
			w.reached["erasure refused over a dispatch"]++
		}
	})
}

// eraseTheRest shows that an interrupted erasure gets finished, and that all work at rest can be erased.
func (w *world) eraseTheRest() {
	interrupted := func() int {
		return len(all(w, w.db.WorkOrder.Query().Where(workorder.Erasing(true)))) + len(all(w, w.db.Run.Query().Where(entrun.Erasing(true))))
	}
	if interrupted() > 0 {
		w.reached["erasure interrupted"]++
	}
	require.NoError(w.t, w.Erase.Tend(w.owner))
	require.Zero(w.t, interrupted())
	if w.chance(0.5) {
		return // The checker then sees erased work beside work that is whole.
	}

	for _, g := range all(w, w.db.Grant.Query().Where(entgrant.RevokedAtIsNil())) {
		require.NoError(w.t, errorOf(grant.Revoke(w.owner, w.Store, g.ID)))
	}
	w.Erase.Retention = time.Hour
	w.elapsed.Add(int64(time.Hour))
	require.NoError(w.t, w.Erase.Tend(w.owner))
	require.Empty(w.t, all(w, w.db.Run.Query().Where(entrun.ErasedAtIsNil())), "runs that retention left")
	require.Empty(w.t, all(w, w.db.Grant.Query().Where(entgrant.ErasedAtIsNil())), "grants that retention left")
}
