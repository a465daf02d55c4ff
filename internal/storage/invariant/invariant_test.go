package invariant_test

import (
	"context"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	"github.com/andon/andon/ent"
	entcard "github.com/andon/andon/ent/card"
	entdecision "github.com/andon/andon/ent/decision"
	"github.com/andon/andon/ent/feedentry"
	"github.com/andon/andon/ent/inboxentry"
	entpiece "github.com/andon/andon/ent/piece"
	entrun "github.com/andon/andon/ent/run"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/storage/invariant"
	"github.com/andon/andon/internal/storage/store"
	"github.com/andon/andon/internal/test/servertest"
	"github.com/andon/andon/internal/test/testenv"
)

func TestMain(m *testing.M) { os.Exit(testenv.Main(m)) }

const shop = `
format: 1
name: shop
agents: {lead: {prefer: [ESCALATE]}}
workflows:
  docs:
    supervisor: {agent: lead, limitPerPiece: 1}
    intakes: [write, pay]
    stations:
      write: {queue: writer, next: done}
      pay: {queue: payer, policy: money, next: done}
policies:
  money:
    actions: {pay: {effect: transaction, once: arguments.invoice}}
    rules: [{allow: "true"}]
`

// scene has a finished card, one that is stuck with a person, and one whose run has two payments unresolved.
type scene struct {
	orderID                string
	finished, stuck, payer client.Run
	permits                [2]string
}

func setScene(t *testing.T, w *servertest.World) scene {
	t.Helper()
	s := scene{orderID: w.Place("a docs/write", "b docs/write", "c docs/pay")}
	s.finished, s.stuck = w.Claim("writer").Complete("{}"), w.Claim("writer").Fail("RUNTIME_ERROR")
	payer := w.Claim("payer")
	s.payer = payer.Run
	for i, arguments := range []string{`{"invoice": 1}`, `{"invoice": 2}`} {
		s.permits[i] = payer.Begin(client.Action{Name: "pay", Arguments: []byte(arguments)}).Permit.ID
	}
	servertest.Must(w.FeedCursor(t.Context()))(t)
	return s
}

// damage is what a defect might do, and the violation that must come of it.
type damage struct {
	breaks invariant.Name
	detail string
	do     func(ctx context.Context, tx *store.Tx, s scene) error
}

// fact is damage that is signed, as if the engine had done it.
func fact(breaks invariant.Name, detail string, record func(tx *store.Tx, s scene)) damage {
	return damage{breaks, detail, func(_ context.Context, tx *store.Tx, s scene) error {
		record(tx, s)
		return nil
	}}
}

func changed(_ int, err error) error { return err }

var damages = map[string]damage{
	"a second decision opens": fact(invariant.OneDecision, "opened while", func(tx *store.Tx, s scene) {
		tx.Record(s.stuck.Card.ID, "decision.opened", store.Data{"decisionId": "decision_2"})
	}),
	"a supervision is forgotten": {invariant.OneDecision, "its supervision says otherwise", func(ctx context.Context, tx *store.Tx, s scene) error {
		return changed(tx.Piece.Set(ctx, entpiece.FieldSupervision, nil, entpiece.ID(s.stuck.Card.ID)))
	}},
	"a supervisor is asked past its limit": {invariant.WithinLimits, "is turn 2", func(ctx context.Context, tx *store.Tx, _ scene) error {
		again := *tx.Decision.Query().Where(entdecision.TierEQ(domain.TierWorkflow)).OnlyX(ctx)
		run := *tx.Run.Query().Where(entrun.JobID(again.ID)).OnlyX(ctx)
		again.ID, run.ID = domain.DecisionID.New(), domain.RunID.New()
		run.JobID, run.ChainLength, run.ChainLink = again.ID, 0, ""
		tx.Add(&again)
		tx.Add(&run)
		tx.Record(run.ID, "run.started", nil)
		return nil
	}},
	"spending goes uncounted": fact(invariant.WithinLimits, "has a running total", func(tx *store.Tx, s scene) {
		tx.Add(&ent.OrderTotal{ID: s.orderID, Spent: &domain.Spent{Runs: 2}})
	}),
	"a fourth replan starts": fact(invariant.WithinLimits, "4 replans", func(tx *store.Tx, s scene) {
		for range 4 {
			tx.Record(s.orderID, "replan.started", nil)
		}
	}),
	"an inbox entry is lost": {invariant.NeverStuck, "is not in the inbox", func(ctx context.Context, tx *store.Tx, _ scene) error {
		return changed(tx.InboxEntry.Set(ctx, inboxentry.FieldSettledAt, tx.Now))
	}},
	"a lease is lost": {invariant.NeverStuck, "no lease", func(ctx context.Context, tx *store.Tx, s scene) error {
		return changed(tx.Run.Set(ctx, entrun.FieldLeaseExpiresAt, nil, entrun.ID(s.payer.ID)))
	}},
	"a card loses its cause": {invariant.NeverStuck, "nothing will move it", func(ctx context.Context, tx *store.Tx, s scene) error {
		return changed(tx.Card.Set(ctx, entcard.FieldCause, nil, entcard.ID(s.stuck.Card.ID)))
	}},
	"a permit is claimed again": fact(invariant.ClaimedOnce, "claimed again", func(tx *store.Tx, s scene) {
		tx.Record(s.payer.ID, "permit.claimed", store.Data{"permitId": s.permits[0]})
	}),
	"two claims share a once key": {invariant.ClaimedOnce, "claimed the once key", func(ctx context.Context, tx *store.Tx, _ scene) error {
		_, err := tx.ExecContext(ctx, "UPDATE permits SET holds_once = false, once_digest = 'same'")
		return err
	}},
	"a card restarts over a dispatch": fact(invariant.NeverRepeated, "card.restarted", func(tx *store.Tx, s scene) {
		tx.Record(s.payer.Card.ID, "card.restarted", store.Data{"cardId": s.payer.Card.ID})
	}),
	"a finished run is recovered": fact(invariant.EndsAreFinal, "after it was COMPLETED", func(tx *store.Tx, s scene) {
		tx.Record(s.finished.ID, "run.recovered", nil)
	}),
	"a row changes with no event": {invariant.EvidenceHolds, "its chain says FAILED", func(ctx context.Context, tx *store.Tx, s scene) error {
		return changed(tx.Run.Set(ctx, entrun.FieldStatus, domain.RunCompleted, entrun.ID(s.stuck.ID)))
	}},
	"an event is forged": {invariant.EvidenceHolds, "broken chain", func(_ context.Context, tx *store.Tx, s scene) error {
		tx.Add(&ent.Event{ID: domain.EventID.New(), Subject: s.orderID, Seq: 2, Type: "order.cancelled", Jws: "a.b.c", CreatedAt: tx.Now})
		return nil
	}},
	"a chain loses its end": {invariant.EvidenceHolds, "does not end where its row says", func(ctx context.Context, tx *store.Tx, s scene) error {
		return changed(tx.Run.Set(ctx, entrun.FieldChainLength, tx.Run.GetX(ctx, s.stuck.ID).ChainLength+1, entrun.ID(s.stuck.ID)))
	}},
	"a feed entry is lost": {invariant.FeedIsWhole, "positions", func(ctx context.Context, tx *store.Tx, _ scene) error {
		return changed(tx.FeedEntry.Delete(ctx, feedentry.Position(3)))
	}},
}

func TestEachKindOfDamageIsFoundAndASoundDatabaseHasNone(t *testing.T) {
	t.Parallel()
	servertest.EachCase(t, shop, damages, func(t *testing.T, w *servertest.World, damage damage) { requireFound(t, w, setScene(t, w), damage) })
}

func TestEachKindOfDamageToAHoldIsFound(t *testing.T) {
	t.Parallel()
	servertest.EachCase(t, shop, map[string]damage{
		"a run is let through": {invariant.OneProbe, "is not the probe", func(ctx context.Context, tx *store.Tx, _ scene) error {
			return changed(tx.Run.Set(ctx, entrun.FieldWithheld, false))
		}},
		"its entry is lost": {invariant.OneProbe, "lacks its inbox entry", func(ctx context.Context, tx *store.Tx, _ scene) error {
			return changed(tx.InboxEntry.Set(ctx, inboxentry.FieldSettledAt, tx.Now))
		}},
		"it is forgotten": {invariant.NeverStuck, "no hold has it", func(ctx context.Context, tx *store.Tx, _ scene) error {
			_, err := tx.ExecContext(ctx, "UPDATE factories SET holds = NULL")
			return err
		}},
	}, func(t *testing.T, w *servertest.World, damage damage) {
		w.Place("a docs/write", "b docs/write", "c docs/write")
		w.Advance(10 * time.Minute)
		requireFound(t, w, scene{}, damage)
	})
}

// requireFound requires that a world is sound until it is damaged.
func requireFound(t *testing.T, w *servertest.World, s scene, damage damage) {
	t.Helper()
	db := w.Server.Engine().Store
	require.Empty(t, servertest.Must(invariant.Check(t.Context(), db.Read))(t).Violations)

	require.NoError(t, db.Update(t.Context(), func(ctx context.Context, tx *store.Tx) error { return damage.do(ctx, tx, s) }))
	var found string
	for _, violation := range servertest.Must(invariant.Check(t.Context(), db.Read))(t).Violations {
		if violation.Invariant == damage.breaks {
			found += violation.Detail + "\n"
		}
	}
	require.Contains(t, found, damage.detail)
}
