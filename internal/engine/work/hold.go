package work

import (
	"context"
	"reflect"
	"slices"
	"strings"

	"github.com/andon/andon/ent"
	entfactory "github.com/andon/andon/ent/factory"
	entrun "github.com/andon/andon/ent/run"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/engine/factory"
	"github.com/andon/andon/internal/storage/store"
)

// holdJob looks at a new setback, in case the request that noted it does not.
const holdJob = "hold"

// Jobs returns the function that does each of this package's jobs, by name.
func (s *Service) Jobs() map[string]store.Handler {
	return map[string]store.Handler{
		holdJob: func(ctx context.Context, subject string) error {
			name, likeness, _ := strings.Cut(subject, "/")
			return s.reviewHolds(ctx, name, likeness)
		},
		catchUpJob: s.catchUp,
	}
}

// reviewHolds looks at the setbacks of one likeness, if there is one, and begins or adds to a hold if they call for it.
func (s *Service) reviewHolds(ctx context.Context, name, likeness string) error {
	if likeness == "" {
		return nil
	}
	return s.changeHolds(ctx, name, func(ctx context.Context, plan *holdPlan) error { return plan.gather(ctx, likeness) })
}

// sweepHolds sends the probes that are due, and acts on those that have come back.
func (s *Service) sweepHolds(ctx context.Context) error {
	names, err := s.Store.Read.Factory.Query().Where(entfactory.HoldsNotNil()).Select(entfactory.FieldName).Strings(ctx)
	return store.Sweep(names, err, func(name string) error { return s.tendHolds(ctx, name) })
}

func (s *Service) tendHolds(ctx context.Context, name string) error {
	return s.changeHolds(ctx, name, func(context.Context, *holdPlan) error { return nil })
}

// ResumeQueue ends a queue's hold on a person's word.
func (s *Service) ResumeQueue(ctx context.Context, name, queue string) error {
	current, err := s.Factories.Get(ctx, s.Store.Read, name)
	if err != nil {
		return err
	}
	hold := current.Holds.On(queue)
	if hold == nil {
		if err := requireQueue(current, queue); err != nil {
			return err
		}
		if capped := current.CapHold; capped != nil {
			return fault.New(fault.Conflict, "the queue %s waits for the factory's cap of %s; raise %s to go on sooner", queue, capped.Limit, capped.Key)
		}
		return fault.New(fault.Conflict, "the queue %s is not held", queue)
	}
	return s.endHold(ctx, name, hold.ID, domain.EndedByPerson)
}

// endHold does nothing if the hold has ended already.
func (s *Service) endHold(ctx context.Context, name, id string, why domain.HoldEnding) error {
	return s.changeHolds(ctx, name, func(ctx context.Context, plan *holdPlan) error {
		if hold := plan.holds.Open(id); hold != nil {
			return plan.end(ctx, hold, why)
		}
		return nil
	})
}

// changeHolds is the only way that holds change. It takes the whole factory's lock, so every change to a card sees
// them as they are. That stops all other work for a moment, so it first looks without the lock whether anything is to be done.
func (s *Service) changeHolds(ctx context.Context, name string, change func(context.Context, *holdPlan) error) error {
	needed := false
	err := s.Store.View(ctx, func(ctx context.Context, tx *store.Tx) error {
		plan, err := s.planHolds(ctx, tx, name, change)
		if err != nil {
			return err
		}
		err = plan.tally(ctx)
		needed = len(plan.caught) > 0 || !reflect.DeepEqual(plan.stored(), plan.current.Holds)
		return err
	})
	if !needed || err != nil {
		return err
	}
	return s.Store.Update(ctx, func(ctx context.Context, tx *store.Tx) error {
		if err := tx.Lock(ctx, store.Scope{Factory: name}); err != nil {
			return err
		}
		plan, err := s.planHolds(ctx, tx, name, change)
		if err != nil {
			return err
		}
		return s.carryOut(ctx, plan)
	})
}

// holdPlan is what is to become of a factory's holds. Making one writes nothing.
type holdPlan struct {
	tx      *store.Tx
	current *factory.Current
	holds   domain.Holds
	// endings says why each hold that ends does, and caught which hold excuses each card, by their IDs.
	endings map[string]domain.HoldEnding
	caught  map[string]string
	// acquitted lists the queues whose waiting cards start their counts of holds and probes afresh.
	acquitted []string
	// touched lists the pieces that must follow, by order.
	touched map[string][]string
}

func (s *Service) planHolds(ctx context.Context, tx *store.Tx, name string, change func(context.Context, *holdPlan) error) (*holdPlan, error) {
	row, err := tx.Factory.Query().Where(entfactory.Name(name)).Only(ctx)
	if err != nil {
		return nil, err
	}
	plan := &holdPlan{
		tx: tx, holds: slices.Clone(row.Holds), endings: map[string]domain.HoldEnding{}, caught: map[string]string{}, touched: map[string][]string{},
	}
	if plan.current, err = s.Factories.Resolve(ctx, tx.Client, row); err != nil {
		return nil, err
	}
	if err := plan.eachOpen(ctx, plan.judgeProbe); err != nil {
		return nil, err
	}
	if err := change(ctx, plan); err != nil {
		return nil, err
	}
	if err := plan.eachOpen(ctx, plan.sendProbe); err != nil {
		return nil, err
	}
	return plan, plan.forgetEnded(ctx)
}

func (h *holdPlan) eachOpen(ctx context.Context, do func(context.Context, *domain.Hold) error) error {
	for i := range h.holds {
		if hold := &h.holds[i]; !hold.Ended {
			if err := do(ctx, hold); err != nil {
				return err
			}
		}
	}
	return nil
}

// stored returns the holds as the factory's row keeps them: none is null, which the sweep passes over.
func (h *holdPlan) stored() domain.Holds {
	if len(h.holds) == 0 {
		return nil
	}
	return slices.Clone(h.holds)
}

// runsIn is a query for the factory's runs of some statuses.
func (h *holdPlan) runsIn(statuses ...domain.RunStatus) *ent.RunQuery {
	return h.tx.Run.Query().Where(entrun.Factory(h.current.Name), entrun.StatusIn(statuses...))
}

// queued lists, oldest first, the runs in a queue and those that may have left it for a fallback.
func (h *holdPlan) queued(ctx context.Context, queue string) ([]*ent.Run, error) {
	where := entrun.Queue(queue)
	for _, workflow := range h.current.Definition.Workflows {
		for _, station := range workflow.Stations {
			if station.Fallback != "" && slices.Contains(station.Roster(), queue) {
				where = entrun.Or(where, entrun.And(entrun.Queue(station.Fallback), entrun.Station(station.Route().String())))
			}
		}
	}
	return h.runsIn(domain.RunQueued).Where(where).Order(ent.Asc(entrun.FieldCreatedAt, entrun.FieldID)).Select(
		entrun.FieldOrderID, entrun.FieldPieceID, entrun.FieldCardID, entrun.FieldStation, entrun.FieldQueue,
		entrun.FieldHeld, entrun.FieldClaimNumber, entrun.FieldAvailableAt, entrun.FieldCreatedAt,
	).All(ctx)
}

func (h *holdPlan) touch(orderID, pieceID string) {
	h.touched[orderID] = append(h.touched[orderID], pieceID)
}

func (h *holdPlan) touchQueue(ctx context.Context, queue string) error {
	waiting, err := h.queued(ctx, queue)
	for _, run := range waiting {
		h.touch(run.OrderID, run.PieceID)
	}
	return err
}

// end lets a hold's cards go. The runs that are under way may yet fail for its cause, and must not begin another.
func (h *holdPlan) end(ctx context.Context, hold *domain.Hold, why domain.HoldEnding) error {
	stragglers, err := h.runsIn(domain.RunRunning).Where(entrun.Queue(hold.Queue), entrun.IDNEQ(hold.ProbeID)).IDs(ctx)
	if err != nil {
		return err
	}
	if h.endings[hold.ID] = why; why == domain.EndedByPerson {
		h.acquitted = append(h.acquitted, hold.Queue) // Whoever resumes too soon is told again, so nothing is hidden.
	}
	*hold = domain.Hold{ID: hold.ID, Queue: hold.Queue, Likenesses: hold.Likenesses, Ended: true, Stragglers: stragglers}
	return h.touchQueue(ctx, hold.Queue)
}

// forgetEnded drops each hold that has ended, once its stragglers have.
func (h *holdPlan) forgetEnded(ctx context.Context) (err error) {
	h.holds = slices.DeleteFunc(h.holds, func(hold domain.Hold) bool {
		if !hold.Ended || err != nil {
			return false
		}
		var needed bool
		needed, err = h.runsIn(domain.RunRunning).Where(entrun.IDIn(hold.Stragglers...)).Exist(ctx)
		return !needed
	})
	return err
}

// tally counts the cards that wait for each hold. Its probe is one of them.
func (h *holdPlan) tally(ctx context.Context) error {
	return h.eachOpen(ctx, func(ctx context.Context, hold *domain.Hold) error {
		var groups []struct {
			OrderID string `sql:"order_id"`
			Count   int    `sql:"count"`
		}
		waits := entrun.Or(entrun.StatusEQ(domain.RunQueued), entrun.ID(hold.ProbeID))
		if hold.Kind == domain.HoldFailures {
			waits = entrun.And(waits, entrun.StationIn(hold.Stations...))
		}
		err := h.runsIn(domain.RunQueued, domain.RunRunning).Where(entrun.Queue(hold.Queue), waits).
			GroupBy(entrun.FieldOrderID).Aggregate(ent.Count()).Scan(ctx, &groups)
		hold.Cards, hold.OrderIDs = 0, nil
		for _, group := range groups {
			hold.Cards, hold.OrderIDs = hold.Cards+group.Count, append(hold.OrderIDs, group.OrderID)
		}
		slices.Sort(hold.OrderIDs)
		return err
	})
}
