package work

import (
	"cmp"
	"context"
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/engine/access"
	"github.com/andon/andon/internal/engine/budget"
	"github.com/andon/andon/internal/engine/factory"
	"github.com/andon/andon/internal/engine/runs"
	"github.com/andon/andon/internal/spec/definition"
	"github.com/andon/andon/internal/storage/store"
	"github.com/andon/andon/recovery"
)

// checkQueueEvery is how often a request that waits looks for a hold that has begun meanwhile.
const checkQueueEvery = time.Second

// errStalled ends a search for work in a factory that has just stopped, and whose queued runs have yet to catch up.
var errStalled = errors.New("the factory hands out no run")

// errResent ends the try for a run by a request that has already taken one.
var errResent = errors.New("the request has been answered before")

// TakeRequest is a worker's request for work.
type TakeRequest struct {
	Factory        string
	Queue          string
	WaitSeconds    int
	IdempotencyKey string
	// Worker is the caller's name for itself.
	Worker string
	// RequireQueue refuses a wait on a queue that no station names.
	RequireQueue bool
}

// Take hands out the oldest run in a queue, waiting for one if asked. The lease is empty if none came.
// The API calls this runClaim; in the engine, only permits are claimed.
func (s *Service) Take(ctx context.Context, request TakeRequest) (lease runs.Lease, err error) {
	wait, err := runs.Wait(request.WaitSeconds)
	if err != nil {
		return lease, err
	}
	if err := definition.CheckName(request.Queue); err != nil {
		return lease, fault.New(fault.InvalidInput, "queue: %v", err)
	}
	if err := access.From(ctx).RequireFactory(request.Factory); err != nil {
		return lease, err
	}
	key := access.NewIdempotencyKey(ctx, "runClaim", request.IdempotencyKey, []string{request.Factory, request.Queue})
	who, err := s.identify(ctx, request)
	if err != nil {
		return lease, err
	}
	request.Worker = who.Name
	var checked time.Time
	err = s.Waiters.AwaitTurn(ctx, queueKey(request.Factory, request.Queue), wait, func() (bool, error) {
		lease, err = s.takeNext(ctx, request, key)
		if lease.Run == nil && err == nil && time.Since(checked) >= checkQueueEvery {
			checked = time.Now()
			var resumed bool
			if resumed, err = s.checkQueue(ctx, request); resumed && err == nil {
				lease, err = s.takeNext(ctx, request, key)
			}
		}
		if err == nil {
			s.Workers.See(who, s.Store.Now())
		}
		return lease.Run != nil, err
	})
	return lease, err
}

// takeNext tries the queue's runs, oldest first, until it wins one or none is left.
func (s *Service) takeNext(ctx context.Context, request TakeRequest, key access.IdempotencyKey) (lease runs.Lease, err error) {
	for more := true; more && lease.Run == nil && err == nil; {
		lease, more, err = s.takeOldest(ctx, request, key)
		err = s.stopSpent(ctx, err)
	}
	if errors.Is(err, errStalled) {
		return runs.Lease{}, nil
	}
	return lease, err
}

// takeOldest reports whether there was anything to try for.
func (s *Service) takeOldest(ctx context.Context, request TakeRequest, key access.IdempotencyKey) (lease runs.Lease, tried bool, err error) {
	candidate, done, err := s.pick(ctx, request)
	defer func() {
		missed := candidate != nil && (err != nil || lease.Run == nil || lease.Run.ID != candidate.ID)
		if done(missed); missed && !errors.Is(err, errStalled) {
			// Another waiter may have passed over this run, which is still there to take.
			s.Waiters.Wake(queueKey(request.Factory, request.Queue))
		}
	}()
	if err != nil {
		return lease, false, err
	}
	if candidate != nil {
		err = s.Store.UpdateBatched(ctx, store.Claims, func(ctx context.Context, tx *store.Tx) error {
			if lease, err = s.takeIn(ctx, tx, candidate, key); lease.Run != nil {
				lease.Run.Worker = request.Worker
			}
			return err
		})
		if !errors.Is(err, errResent) {
			return lease, true, err
		}
	}
	earlier, err := key.Peek(ctx, s.Store.Lookup)
	if earlier == "" {
		return lease, candidate != nil, err
	}
	err = s.Store.UpdateBatched(ctx, store.Claims, func(ctx context.Context, tx *store.Tx) error {
		if lease, err = s.takeAgain(ctx, tx, earlier); lease.Run != nil {
			lease.Run.Worker = request.Worker
		}
		return err
	})
	return lease, true, err
}

// takeIn tries for one run. The key needs no lock: of two copies of a request that each take a run, only
// one can store the key, and the other is run again and finds it.
func (s *Service) takeIn(ctx context.Context, tx *store.Tx, candidate *ent.Run, key access.IdempotencyKey) (lease runs.Lease, err error) {
	err = s.changeCardOf(ctx, tx, candidate, func(ctx context.Context, piece *Piece, card *ent.Card) error {
		if err := s.Restore.Confirm(ctx, tx); err != nil {
			return err
		}
		if earlier, err := key.Peek(ctx, tx.Client); earlier != "" || err != nil {
			return cmp.Or(err, errResent)
		}
		run := piece.Run(card)
		if run == nil || run.ID != candidate.ID || !isOffered(run, candidate.Queue, tx.Now) {
			return nil // Someone else was first.
		}
		if lease, err = piece.Order.take(ctx, card, run); lease.Run != nil {
			key.Remember(tx, run.ID+"#"+strconv.Itoa(run.ClaimNumber))
		}
		return err
	})
	return lease, err
}

// takeAgain answers a resent request with the run that it took, unless a pause is about to supersede that.
func (s *Service) takeAgain(ctx context.Context, tx *store.Tx, remembered string) (runs.Lease, error) {
	if err := s.Restore.Confirm(ctx, tx); err != nil {
		return runs.Lease{}, err
	}
	runID, number, _ := strings.Cut(remembered, "#")
	claimNumber, _ := strconv.Atoi(number)
	lease, err := runs.Reissue(ctx, tx, runID, claimNumber)
	if lease.Credential == "" || err != nil {
		return lease, err
	}
	current, err := s.Factories.Locked(ctx, tx, lease.Run.Factory)
	if err == nil && current.Paused {
		err = fault.New(fault.RunNotActive, "the run's factory has been paused; stop working on it")
	}
	if err != nil {
		return runs.Lease{}, err
	}
	return lease, nil
}

// take loads what starting a queued run depends on, and then starts it.
func (o *Order) take(ctx context.Context, card *ent.Card, run *ent.Run) (runs.Lease, error) {
	switch capped, err := budget.CapReached(ctx, o.Tx, o.Current()); {
	case err != nil:
		return runs.Lease{}, err
	case capped != nil || o.Held():
		return runs.Lease{}, errStalled
	}
	piece := o.Piece(card.PieceID)
	station := piece.Station(card)
	run.Policy = station.Policy
	accounts, err := budget.Load(ctx, o.Tx, run, o.WorkOrder, o.Definition.Policies[run.Policy])
	if err != nil {
		return runs.Lease{}, err
	}
	if err := o.checkRoom(card, accounts); err != nil {
		return runs.Lease{}, err
	}
	notes, err := factory.Notes(ctx, o.Tx.Client, o.Factory, station.Memory)
	if err != nil {
		return runs.Lease{}, err
	}
	return piece.leaseTo(access.From(ctx).TokenID, card, accounts, factory.Refs(notes)), nil
}

// leaseTo starts a card's queued run for a holder, unless a budget stops it instead.
func (p *Piece) leaseTo(holderID string, card *ent.Card, accounts budget.Accounts, notes []domain.NoteRef) runs.Lease {
	tx, station, run := p.Order.Tx, p.Station(card), p.Run(card)
	if exhausted := accounts.StartRun(); exhausted != "" {
		recovery.Stop(tx, run, recovery.OverBudget(exhausted))
		return runs.Lease{}
	}
	if run.ClaimNumber == 0 {
		run.DefinitionVersion = p.Order.Current().Version
	} else {
		run.EarlierUsage = new(budget.Of(run))
	}
	run.ClaimNumber++
	p.Gated = p.Gated || run.Policy != ""
	run.HolderID, run.Notes = holderID, notes
	run.Contained = false // That was the last holder's word.
	// A crew's turns share their run's time-out.
	run.LeaseTerm, run.DueAt = station.Lease, new(tx.Now.Add(station.Timeout-run.Worked))
	run.Silence = station.Silence
	runs.Start(tx, run)
	return runs.Lease{Run: run, Credential: runs.IssueCredential(tx, run)}
}
