package restore

import (
	"context"
	"errors"
	"time"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/ent/event"
	entfactory "github.com/andon/andon/ent/factory"
	entrun "github.com/andon/andon/ent/run"
	enttoken "github.com/andon/andon/ent/token"
	"github.com/andon/andon/ent/workorder"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/engine/grant"
	"github.com/andon/andon/internal/storage/evidence"
	"github.com/andon/andon/internal/storage/store"
	"github.com/andon/andon/recovery"
)

const codeLength = 8

// ErrInService means that there is nothing to resume.
var ErrInService = errors.New("the database is in service, so there is nothing to resume")

// Review is what an owner must see before resuming.
type Review struct {
	// Code stands for this review. It changes if the live tokens do.
	Code string `json:"code"`
	// Whatever happened between RecordEnds and HeldSince is missing.
	RecordEnds time.Time `json:"recordEnds"`
	HeldSince  time.Time `json:"heldSince"`
	// SeenUntil is when a replica last saw an event that is missing. It is nil if none has.
	SeenUntil *time.Time `json:"seenUntil"`
	Factories []Factory  `json:"factories"`
	Actions   []Action   `json:"actions"`
	Tokens    []Token    `json:"tokens"`
}

// Action is one that was approved or held for approval when the record ends, and may have been carried out since.
type Action struct {
	RunID    string `json:"runId"`
	Task     string `json:"task"`
	Name     string `json:"name"`
	Approved bool   `json:"approved"`
}

// Factory is the work that goes on in one factory, and that may have been done already.
type Factory struct {
	Name       string `json:"name"`
	Paused     bool   `json:"paused"`
	OpenOrders int    `json:"openOrders"`
	LiveRuns   int    `json:"liveRuns"`
}

// Token is one that works again, though it may have been revoked.
type Token struct {
	ID        string      `json:"id"`
	Name      string      `json:"name"`
	Role      domain.Role `json:"role"`
	CreatedAt time.Time   `json:"createdAt"`
}

var live = entrun.StatusIn(domain.RunQueued, domain.RunRunning, domain.RunPaused)

// Review describes a held database, or fails with [ErrInService].
func (g *Guard) Review(ctx context.Context) (review Review, err error) {
	err = g.db.View(ctx, func(ctx context.Context, tx *store.Tx) error {
		heldAt, err := heldAtKey.Read(ctx, tx.Client)
		if err != nil {
			return err
		}
		if heldAt == 0 {
			return ErrInService
		}
		review.HeldSince = time.UnixMicro(heldAt).UTC()
		return errors.Join(review.readGap(ctx, tx), review.readFactories(ctx, tx), review.readActions(ctx, tx), review.readTokens(ctx, tx))
	})
	review.Code = evidence.DigestJSON([]any{review.HeldSince, review.Tokens})[:codeLength]
	return review, err
}

func (r *Review) readGap(ctx context.Context, tx *store.Tx) error {
	last, err := tx.Event.Query().Where(event.CreatedAtLT(r.HeldSince)).Order(ent.Desc(event.FieldID)).First(ctx)
	if err == nil {
		r.RecordEnds = last.CreatedAt.UTC()
	} else if !ent.IsNotFound(err) {
		return err
	}
	seenUntil, err := seenUntilKey.Read(ctx, tx.Client)
	if seenUntil > 0 {
		r.SeenUntil = new(time.UnixMicro(seenUntil).UTC())
	}
	return err
}

func (r *Review) readFactories(ctx context.Context, tx *store.Tx) error {
	rows, err := tx.Factory.Query().Order(ent.Asc(entfactory.FieldName)).All(ctx)
	if err != nil {
		return err
	}
	r.Factories = make([]Factory, len(rows))
	for i, row := range rows {
		f := Factory{Name: row.Name, Paused: row.Paused}
		if f.OpenOrders, err = tx.WorkOrder.Query().Where(workorder.Factory(f.Name), workorder.StatusIn(domain.OrderOpen, domain.OrderPaused)).Count(ctx); err != nil {
			return err
		}
		if f.LiveRuns, err = tx.Run.Query().Where(entrun.Factory(f.Name), live).Count(ctx); err != nil {
			return err
		}
		r.Factories[i] = f
	}
	return nil
}

func (r *Review) readActions(ctx context.Context, tx *store.Tx) error {
	runs, err := tx.Run.Query().Where(live, entrun.ClaimNumberGT(0)).Order(ent.Asc(entrun.FieldID)).
		Select(entrun.FieldTask, entrun.FieldApprovals, entrun.FieldHeldProposal).All(ctx)
	r.Actions = []Action{}
	for _, run := range runs {
		for _, approval := range run.Approvals {
			if approval.Outstanding() {
				r.Actions = append(r.Actions, Action{RunID: run.ID, Task: domain.Excerpt(run.Task), Name: approval.Action, Approved: true})
			}
		}
		if run.HeldProposal != nil {
			r.Actions = append(r.Actions, Action{RunID: run.ID, Task: domain.Excerpt(run.Task), Name: run.HeldProposal.Action})
		}
	}
	return err
}

func (r *Review) readTokens(ctx context.Context, tx *store.Tx) error {
	rows, err := tx.Token.Query().Where(enttoken.RevokedAtIsNil(), enttoken.Or(enttoken.ExpiresAtIsNil(), enttoken.ExpiresAtGT(tx.Now))).
		Order(ent.Asc(enttoken.FieldID)).All(ctx)
	r.Tokens = make([]Token, len(rows))
	for i, row := range rows {
		r.Tokens[i] = Token{ID: row.ID, Name: row.Name, Role: row.Role, CreatedAt: row.CreatedAt.UTC()}
	}
	return err
}

// Resume puts the reviewed database back in service. Whatever may have been used up in the lost
// stretch ends: sessions, unclaimed permits, standing grants, and approvals, which come back to a person.
func (g *Guard) Resume(ctx context.Context, review Review) error {
	err := g.db.Update(ctx, func(ctx context.Context, tx *store.Tx) error {
		held, err := heldAtKey.Lock(ctx, tx)
		if err != nil {
			return err
		}
		if held.Reading != review.HeldSince.UnixMicro() {
			return ErrInService
		}
		held.Reading = 0
		resumed, err := resumedAtKey.Lock(ctx, tx)
		if err != nil {
			return err
		}
		resumed.Reading = max(tx.Now.UnixMicro(), resumed.Reading+1, g.known().ResumedAt+1)
		for _, factory := range review.Factories {
			if err := resumeFactory(ctx, tx, factory.Name, review); err != nil {
				return err
			}
		}
		_, err = tx.Session.Delete(ctx)
		return err
	})
	if err != nil {
		return err
	}
	return g.Watch(ctx)
}

func resumeFactory(ctx context.Context, tx *store.Tx, name string, review Review) error {
	if err := tx.Lock(ctx, store.Scope{Factory: name}); err != nil {
		return err
	}
	id, err := tx.Factory.Query().Where(entfactory.Name(name)).OnlyID(ctx)
	if err != nil {
		return err
	}
	tx.Record(id, "factory.restored", store.Data{"recordEnds": review.RecordEnds, "heldSince": review.HeldSince})
	if err := grant.RevokeAfterRestore(ctx, tx, name); err != nil {
		return err
	}
	runs, err := store.All(ctx, tx, tx.Run.Query().Where(entrun.Factory(name), live, entrun.ClaimNumberGT(0)))
	for _, run := range runs {
		run.Epoch++
		recovery.DoubtAfterRestore(tx, run)
		if run.Status == domain.RunRunning {
			run.SeenAt, run.ReviewAt = new(tx.Now), new(tx.Now)
		}
	}
	return err
}
