package work

import (
	"slices"
	"time"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/engine/runs"
	"github.com/andon/andon/internal/storage/store"
)

// start gives a released card one go at its station. A wait takes its signal even before notBefore.
func (p *Piece) start(card *ent.Card, notBefore time.Time) {
	station := p.Station(card)
	switch {
	case !card.Admitted:
		p.admit(card)
	case station.Wait != nil:
		card.Awaits, card.DueAt = domain.AwaitSignal, new(notBefore.Add(station.Wait.Within))
	case station.Call != nil:
		p.call(card, station.Call, notBefore)
	default:
		run := &ent.Run{
			ID: domain.RunID.New(), Factory: p.Factory, OrderID: p.OrderID, PieceID: p.ID, CardID: card.ID,
			Kind: domain.WorkerRun, Task: card.Title, Station: station.Route().String(), Policy: station.Policy,
			Guidance: card.Guidance, Lineage: p.Item.Lineage, LastFailure: card.LastFailure, CreatedAt: p.Order.Tx.Now,
		}
		p.Order.Tx.Add(run)
		card.RunID, p.runs[run.ID] = run.ID, run
		p.enqueue(card, run, notBefore)
	}
}

// onFallback reports whether the card's present go is its fallback's. A version may have removed that since.
func (p *Piece) onFallback(card *ent.Card) bool {
	return card.OnFallback && p.Station(card).Fallback != ""
}

// roster lists the queues that take a turn in the card's present go.
func (p *Piece) roster(card *ent.Card) []string {
	station := p.Station(card)
	if p.onFallback(card) {
		return []string{station.Fallback}
	}
	return station.Roster()
}

// nextQueue returns the queue whose turn it is, or "" once the whole roster has served. If the
// roster changed while the run was paused, the turns start again, so that no member is skipped.
func (p *Piece) nextQueue(card *ent.Card, run *ent.Run) string {
	roster := p.roster(card)
	if len(run.Served) > len(roster) || !slices.Equal(run.Served, roster[:len(run.Served)]) {
		run.Served = nil
	}
	if len(run.Served) == len(roster) {
		return ""
	}
	return roster[len(run.Served)]
}

// enqueue puts a run in the queue whose turn it is.
func (p *Piece) enqueue(card *ent.Card, run *ent.Run, notBefore time.Time) {
	runs.SetStatus(run, domain.RunQueued, p.Order.Tx.Now)
	if p.nextQueue(card, run) == "" {
		run.Served = nil // The roster lost the member whose turn it was.
	}
	run.Queue, run.AvailableAt = p.nextQueue(card, run), notBefore
	run.DueAt = new(notBefore.Add(p.Station(card).StartWithin))
	p.Order.Tx.Wake(queueKey(p.Factory, run.Queue))
}

func queueKey(factory, queue string) string { return "queue/" + factory + "/" + queue }

func later(at time.Time, other *time.Time) time.Time {
	if other != nil && other.After(at) {
		return *other
	}
	return at
}

// Restart gives a movable card another go at its station. It is not an entry, so it renews no retries.
func (p *Piece) Restart(card *ent.Card, by Mover, guidance string) {
	notBefore := p.Order.Tx.Now
	if by == BySupervisor && card.Cause != nil {
		notBefore = later(notBefore, card.Cause.Failure.RetryAfter)
	}
	p.moveOn(card, "Its card was restarted.")
	p.record(card, "card.restarted", store.Data{"station": placeOf(card).String()})
	card.OnFallback, card.Diverted = false, false
	if guidance != "" {
		card.Guidance = guidance
	}
	p.start(card, notBefore)
}
