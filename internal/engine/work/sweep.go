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
	"github.com/andon/andon/internal/engine/runs"
	"github.com/andon/andon/recovery"
)

const sweepBatch = 200

// Sweep acts on the deadlines of workers' runs and of waits. Any replica may do so at any time,
// and one that fails does not hold up the rest.
func (s *Service) Sweep(ctx context.Context) error {
	overdue, err := runs.Overdue(ctx, s.Store, entrun.KindEQ(domain.WorkerRun))
	errs := []error{err}
	for _, due := range overdue {
		errs = append(errs, s.Change(ctx, runs.ScopeOf(due), func(ctx context.Context, order *Order) error {
			piece := order.Piece(due.PieceID)
			if run := piece.runs[due.ID]; run != nil {
				return piece.expireRun(ctx, piece.Card(run.CardID), run)
			}
			return nil
		}))
	}
	cards, err := s.Store.Read.Card.Query().Where(entcard.AwaitsEQ(domain.AwaitSignal), entcard.DueAtLTE(s.Store.Now())).
		Order(ent.Asc(entcard.FieldDueAt)).Limit(sweepBatch).All(ctx)
	errs = append(errs, err)
	for _, due := range cards {
		errs = append(errs, s.Change(ctx, ScopeOf(due), func(_ context.Context, order *Order) error {
			piece := order.Piece(due.PieceID)
			piece.expireWait(piece.Card(due.ID))
			return nil
		}))
	}
	return errors.Join(errs...)
}

func (p *Piece) expireRun(ctx context.Context, card *ent.Card, run *ent.Run) error {
	tx := p.Order.Tx
	lapsed, err := runs.LeaseLapsed(ctx, tx, run)
	overdue := domain.Due(run.DueAt, tx.Now)
	switch {
	case err != nil:
		return err
	case lapsed && run.CredentialHash == "":
		// It was recovered, and nobody attached. Its messages go with it.
		tx.Record(run.ID, "run.requeued", nil)
		p.enqueue(card, run, tx.Now)
	case lapsed && (!overdue || run.LeaseExpiresAt.Before(*run.DueAt)):
		recovery.Stop(tx, run, recovery.Failed(domain.CodeWorkerLost, "The worker sent no heartbeat for %s.", document.FormatDuration(run.LeaseTerm)))
	case overdue && run.Status == domain.RunRunning:
		recovery.Stop(tx, run, recovery.Failed(domain.CodeTimeout, "The run did not finish within %s.", document.FormatDuration(p.Station(card).Timeout)))
	case overdue:
		return p.expireQueued(ctx, card, run)
	}
	return nil
}

// expireQueued fails a run that nobody claimed, unless its queue is merely busy.
func (p *Piece) expireQueued(ctx context.Context, card *ent.Card, run *ent.Run) error {
	tx, within := p.Order.Tx, p.Station(card).StartWithin
	active, err := lastActive(ctx, tx.Client, run, tx.Now)
	if err != nil {
		return err
	}
	if until := active.Add(within); until.After(tx.Now) {
		run.DueAt = &until
		return nil
	}
	recovery.Stop(tx, run, recovery.Failed(domain.CodeNoWorker, "No worker claimed it from %s within %s.", run.Queue, document.FormatDuration(within)))
	return nil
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
