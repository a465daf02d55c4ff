package invariant_test

import (
	"context"
	"testing"

	entrun "github.com/andon/andon/ent/run"
	"github.com/andon/andon/internal/storage/evidence/chain"
	"github.com/andon/andon/internal/storage/invariant"
	"github.com/andon/andon/internal/storage/store"
	"github.com/andon/andon/internal/test/servertest"
)

func TestEachKindOfDamageByErasureIsFound(t *testing.T) {
	t.Parallel()
	servertest.EachCase(t, shop, map[string]damage{
		"live work is erased": fact(invariant.ErasedWhole, "was live", func(tx *store.Tx, s scene) { tx.Record(s.orderID, chain.ErasedEvent, nil) }),
		"a dispatch is erased": fact(invariant.ErasedWhole, "was unresolved", func(tx *store.Tx, s scene) {
			tx.Record(s.orderID, chain.ErasedEvent, nil)
		}),
		"a text is left": {invariant.ErasedWhole, "has a text", func(ctx context.Context, tx *store.Tx, s scene) error {
			return changed(tx.Run.Set(ctx, entrun.FieldErasedAt, tx.Now, entrun.ID(s.finished.ID)))
		}},
		"an erasure is not signed": {invariant.EvidenceHolds, "not erased as its chain says", func(ctx context.Context, tx *store.Tx, s scene) error {
			return changed(tx.Run.Set(ctx, entrun.FieldErasedAt, tx.Now, entrun.ID(s.finished.ID)))
		}},
	}, func(t *testing.T, w *servertest.World, damage damage) { requireFound(t, w, setScene(t, w), damage) })
}
