package demo

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/andon/andon/client"
	"github.com/andon/andon/cmd/andon/internal/view"
)

// These give up on an order that has stalled. By rules, the longer one takes about ten seconds.
const (
	scriptedLimit = time.Minute
	modelLimit    = 5 * time.Minute
)

const opening = `Andon's demo: a server on %s, two worker processes and some untidy sales ledgers.
Stuck work climbs a ladder: its workflow's supervisor, then the factory's, then a person.
`

const paymentsOpening = `
Now two invoices. The worker must get a permit from Andon's gate before it pays the demo's bank.
`

var errStalled = errors.New("the demo's order has not ended in time")

// play tells the story of three orders, playing the parts that are not Andon's.
func (d *demo) play(ctx context.Context) error {
	fmt.Fprintf(d.Story, opening, d.owner.URL)
	if d.scripted() {
		fmt.Fprintln(d.Story, "Here the supervisors follow fixed rules, so no key is needed, and the demo plays the person.")
	} else {
		fmt.Fprint(d.Story, view.Line("Here the supervisors and the planner are %s, and the demo plays the person.", d.model()))
	}

	// While the demo holds this lock the archivist cannot finish, so it is sure to be killed mid-run.
	archive := flock.New(filepath.Join(d.workspace, archiveLock))
	if err := archive.Lock(); err != nil {
		return err
	}
	defer func() { _ = archive.Close() }()
	if _, err := d.workers.start(clerkQueue); err != nil {
		return err
	}
	archivist, err := d.workers.start(archivistQueue)
	if err != nil {
		return err
	}
	p := &player{demo: d, story: d.newStory(), archive: archive, archivist: archivist, extended: map[string]bool{}}

	switch orderID, err := p.follow(ctx, "march.yaml"); {
	case !d.scripted() && (err == nil || errors.Is(err, errNoAnswer) || errors.Is(err, errStalled)):
		if err := p.sumUp(ctx, orderID, err); err != nil {
			return err
		}
	case err != nil:
		return err
	default:
		if err := d.verify(ctx, orderID); err != nil {
			return err
		}
	}

	if err := p.playOutage(ctx); err != nil {
		return err
	}

	fmt.Fprint(d.Story, paymentsOpening)
	orderID, err := p.follow(ctx, "invoices.yaml")
	if err != nil {
		return err
	}
	return d.verifyPayments(ctx, orderID)
}

// follow places an order and takes it to its end.
func (p *player) follow(ctx context.Context, file string) (orderID string, err error) {
	limit := modelLimit
	if p.scripted() {
		limit = scriptedLimit
	}
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	order, cursor, err := p.order(ctx, file)
	if err != nil {
		return "", err
	}
	for event, err := range p.api.Watch(ctx, client.WatchOptions{After: cursor}) {
		if err == nil {
			if about := view.OrderOf(event); about == nil || about.ID != order.ID {
				continue
			}
			p.story.tell(event)
			err = p.react(ctx, event)
		}
		if errors.Is(err, context.DeadlineExceeded) {
			err = errStalled
		}
		if err != nil {
			return order.ID, err
		}
		if card := event.Card; card != nil && event.Change == client.FeedChangeSettled && view.HasEnded(card.WorkOrder) {
			break
		}
	}
	return order.ID, nil
}

// sumUp says where a model has taken an order, and why the demo left it unfinished if it did.
func (p *player) sumUp(ctx context.Context, orderID string, unfinished error) error {
	r, err := p.readRecord(ctx, orderID)
	if err != nil {
		return err
	}
	// Another feed may have ended the story before that of decisions had caught up.
	for _, decision := range r.decisions {
		if decision.Status != client.DecisionStatusPending {
			p.story.tellDecision(client.FeedChangeSettled, decision)
		}
	}
	fmt.Fprint(p.Story, "\n"+view.Line("After %s, March's order is %s.", view.Count(len(r.decisions), "decision"), r.order.Status))
	if unfinished == nil {
		return nil
	}
	fmt.Fprint(p.Story, view.Line("It is left to a real person, because %s.", unfinished))
	for entry, err := range p.api.Inbox(ctx, client.InboxFilter{}) {
		if err != nil {
			return err
		}
		p.story.linef("inbox", "%s", entry.Summary)
	}
	return nil
}
