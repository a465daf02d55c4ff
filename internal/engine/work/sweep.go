package work

import (
	"context"
	"errors"
	"time"

	"github.com/andon/andon/ent"
	entcard "github.com/andon/andon/ent/card"
	entrun "github.com/andon/andon/ent/run"
	"github.com/andon/andon/internal/base/document"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/engine/runlog"
	"github.com/andon/andon/internal/engine/runs"
	"github.com/andon/andon/internal/storage/store"
	"github.com/andon/andon/recovery"
)

// Sweep acts on the deadlines of workers' runs, of waits, of holds and of caps. Any replica may do so at any time.
func (s *Service) Sweep(ctx context.Context) error {
	return errors.Join(s.sweepCaps(ctx), s.sweepCatchUps(ctx), s.sweepRuns(ctx), s.sweepWaits(ctx), s.sweepHolds(ctx))
}

func (s *Service) sweepRuns(ctx context.Context) error {
	overdue, err := runs.Overdue(ctx, s.Store, entrun.KindEQ(domain.WorkerRun))
	return store.Sweep(overdue, err, func(due *ent.Run) error {
		var card *ent.Card
		err := s.Change(ctx, runs.ScopeOf(due), func(ctx context.Context, order *Order) error {
			piece := order.Piece(due.PieceID)
			run := piece.runs[due.ID]
			if run == nil {
				return nil
			}
			card = piece.Card(run.CardID)
			signs, err := loadSigns(ctx, order.Tx, run)
			if err == nil {
				piece.expireRun(run, signs)
			}
			return err
		})
		if card == nil || err != nil {
			return err
		}
		// The runs of one lost worker come due together, and a hold spares the rest of them the ladder.
		return s.reviewHolds(ctx, card.Factory, card.Likeness)
	})
}

func (s *Service) sweepWaits(ctx context.Context) error {
	overdue, err := s.Store.Read.Card.Query().Where(entcard.AwaitsEQ(domain.AwaitSignal), entcard.DueAtLTE(s.Store.Now())).
		Order(ent.Asc(entcard.FieldDueAt)).Limit(store.SweepBatch).All(ctx)
	return store.Sweep(overdue, err, func(due *ent.Card) error {
		return s.Change(ctx, ScopeOf(due), func(_ context.Context, order *Order) error {
			piece := order.Piece(due.PieceID)
			piece.expireWait(piece.Card(due.ID))
			return nil
		})
	})
}

// signs are what the database shows of whether a run's workers are still there.
type signs struct {
	overdue, leaseLapsed, fellSilent bool
	// output is what a running run has printed.
	output string
	// queueActive is, for a queued run, when a worker last had any run of its queue.
	queueActive time.Time
	// crowded is set if several pieces wait in that queue.
	crowded bool
}

func loadSigns(ctx context.Context, tx *store.Tx, run *ent.Run) (found signs, err error) {
	if found.overdue, err = runs.PastDue(ctx, tx, run); err != nil {
		return found, err
	}
	if run.Status == domain.RunQueued {
		if found.queueActive, err = lastActive(ctx, tx.Client, run, tx.Now); err == nil && found.queueActive.Before(tx.Now) {
			found.crowded, err = isCrowded(ctx, tx.Client, run)
		}
		return found, err
	}
	if found.leaseLapsed, err = runs.LeaseLapsed(ctx, tx, run); err != nil {
		return found, err
	}
	if found.fellSilent, err = runs.FellSilent(ctx, tx, run); err != nil {
		return found, err
	}
	found.output, err = runlog.Output(ctx, tx, run)
	return found, err
}

// expireRun acts on whichever of a run's deadlines passed first.
func (p *Piece) expireRun(run *ent.Run, found signs) {
	tx, card := p.Order.Tx, p.Card(run.CardID)
	station, overdue := p.Station(card), found.overdue
	switch patientUntil := found.queueActive.Add(station.StartWithin); {
	case found.leaseLapsed && run.CredentialHash == "":
		// It was recovered, and nobody attached. Its messages go with it.
		tx.Record(run.ID, "run.requeued", nil)
		p.enqueue(card, run, tx.Now)
	case found.leaseLapsed && (!overdue || run.LeaseExpiresAt.Before(*run.DueAt)):
		stopStalled(tx, run, found.output, recovery.Failed(domain.CodeWorkerLost, "The worker sent no heartbeat for %s.", document.FormatDuration(run.LeaseTerm)))
	case found.fellSilent && (!overdue || run.SilentAt.Before(*run.DueAt)):
		stopStalled(tx, run, found.output, recovery.Failed(domain.CodeSilent, "The run showed no output and no action for %s.", document.FormatDuration(run.Silence)))
	case !overdue:
	case run.Status == domain.RunQueued && p.Order.Stalled():
		run.DueAt = new(tx.Now.Add(station.StartWithin)) // It has yet to catch up, and no worker could have had it.
	case run.Status == domain.RunRunning:
		stopStalled(tx, run, found.output, recovery.Failed(domain.CodeTimeout, "The run did not finish within %s.", document.FormatDuration(station.Timeout)))
	case patientUntil.After(tx.Now):
		run.DueAt = &patientUntil // Its queue is merely busy.
	default:
		p.deserted = found.crowded
		recovery.Stop(tx, run, recovery.Failed(domain.CodeNoWorker, "No worker claimed it from %s within %s.", run.Queue, document.FormatDuration(station.StartWithin)))
	}
}

// lastActive returns when a worker last held any run of this run's queue, or the zero time.
func lastActive(ctx context.Context, client *ent.Client, run *ent.Run, now time.Time) (time.Time, error) {
	busy, err := client.Run.Query().Where(
		entrun.Factory(run.Factory), entrun.StatusIn(domain.RunRunning, domain.RunPaused), entrun.Queue(run.Queue), entrun.CredentialHashNEQ(""),
	).Exist(ctx)
	if busy || err != nil {
		return now, err
	}
	last, err := client.Run.Query().Where(entrun.Factory(run.Factory), entrun.LastQueue(run.Queue)).
		Order(ent.Desc(entrun.FieldReleasedAt)).Select(entrun.FieldReleasedAt).First(ctx)
	if err != nil {
		return time.Time{}, ent.MaskNotFound(err)
	}
	return *last.ReleasedAt, nil
}
