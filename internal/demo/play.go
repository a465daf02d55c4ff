package demo

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/andon/andon/client"
)

// storyLimit gives up on a story that has stalled. It takes about ten seconds.
const storyLimit = time.Minute

const opening = `Andon's demo: a server on %s, two worker processes and some untidy sales ledgers.
Stuck work climbs a ladder: its workflow's supervisor, then the factory's, then a person.
Here the supervisors follow fixed rules, so no key is needed, and the demo plays the person.
`

// play takes March's order to its end, telling its story and playing the parts that are not Andon's.
func (d *demo) play(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, storyLimit)
	defer cancel()
	fmt.Fprintf(d.Story, opening, d.owner.URL)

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
	order, cursor, err := d.order(ctx, "march.yaml")
	if err != nil {
		return err
	}

	p := &player{demo: d, story: &story{out: d.Story}, archive: archive, archivist: archivist}
	for event, err := range d.api.Watch(ctx, client.WatchOptions{After: cursor}) {
		if err == nil {
			p.story.tell(event)
			err = p.react(ctx, event)
		}
		if errors.Is(err, context.DeadlineExceeded) {
			return fmt.Errorf("the demo's order did not end within %s", storyLimit)
		}
		if err != nil {
			return err
		}
		if card := event.Card; card != nil && event.Change == client.FeedChangeSettled && orderEnded(card.WorkOrder) {
			break
		}
	}
	return d.verify(ctx, order.ID)
}

func orderEnded(order client.WorkOrderRef) bool {
	return order.Status == client.WorkOrderStatusCompleted || order.Status == client.WorkOrderStatusCancelled
}

// player acts for the person, and for bad luck.
type player struct {
	*demo
	story     *story
	archive   *flock.Flock
	archivist *process
	decided   bool
}

func (p *player) react(ctx context.Context, event client.Event) error {
	opened := event.Change == client.FeedChangeOpened
	switch {
	case opened && event.StopContext != nil && event.StopContext.Category == client.StopCategoryClarification:
		_, err := p.api.ClarifyRun(ctx, client.RunMessageInput{RunID: event.Run.ID, StopID: event.StopContext.ID, Message: "Use march-west-final.csv."})
		return err
	case opened && event.Decision != nil && event.Decision.Tier == client.TierPerson:
		return p.decide(ctx, *event.Decision)
	case event.Change == client.FeedChangeSettled && event.Decision != nil && event.Decision.DecidedBy == client.DeciderPerson:
		return p.signOff(ctx, event.Decision.WorkOrder.ID)
	case event.Card != nil && event.Card.Workflow == "archive" && event.Card.Status == client.CardStatusRunning && p.archive.Locked():
		return p.killArchivist()
	default:
		return nil
	}
}

// decide gives the overdue sign-off more time.
func (p *player) decide(ctx context.Context, decision client.Decision) error {
	if decision.Card == nil || decision.Card.Workflow != "report" {
		return fmt.Errorf("the demo has no answer for this decision: %s", decision.Situation)
	}
	if p.decided {
		return nil // A slow machine let the call fall overdue again. The sign-off ends that.
	}
	p.decided = true
	_, err := p.api.ResolveDecision(ctx, client.DecisionResolveInput{
		DecisionID: decision.ID, Action: client.DecisionActionWait, Reason: "I will chase the editor's sign-off.",
	})
	return err
}

func (p *player) signOff(ctx context.Context, orderID string) error {
	for card, err := range p.api.Cards(ctx, client.CardFilter{WorkOrderID: orderID}) {
		if err == nil && card.Workflow == "signoff" {
			_, err = p.api.SignalCard(ctx, client.CardSignalInput{CardID: card.ID, Signal: "approved"})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (p *player) killArchivist() error {
	p.archivist.kill()
	p.story.linef("demo", "kills the worker (process %d) in mid-run, and starts another", p.archivist.pid)
	if err := p.archive.Unlock(); err != nil {
		return err
	}
	_, err := p.workers.start(archivistQueue)
	return err
}
