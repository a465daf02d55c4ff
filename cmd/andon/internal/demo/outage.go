package demo

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/andon/andon/client"
	"github.com/andon/andon/cmd/andon/internal/view"
)

const (
	// quotaFile is in the workspace for as long as the mail service's quota is spent.
	quotaFile     = "mail-quota-spent"
	quotaResetsIn = 3 * time.Second
)

const outageOpening = `
Now some letters, and the mail service's quota is spent. One cause is one problem, however many cards it stops.

`

var errQuotaSpent = errors.New("the mail service's quota is spent")

func sendLetter() error {
	if _, err := os.Stat(quotaFile); err == nil {
		return errQuotaSpent
	}
	return nil
}

// playOutage orders the letters during an outage, which ends once their queue is held.
func (p *player) playOutage(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, scriptedLimit)
	defer cancel()
	fmt.Fprint(p.Story, outageOpening)
	spent := filepath.Join(p.workspace, quotaFile)
	if err := os.WriteFile(spent, nil, 0o600); err != nil {
		return err
	}
	order, cursor, err := p.order(ctx, "letters.yaml")
	if err != nil {
		return err
	}
	resumed, ended := false, false
	for event, err := range p.api.Watch(ctx, client.WatchOptions{After: cursor, Feeds: []client.Feed{client.FeedInbox, client.FeedCards}}) {
		switch entry := event.Entry; {
		case err != nil:
			return err
		case entry == nil:
			ended = ended || (event.Card.WorkOrder.ID == order.ID && view.HasEnded(event.Card.WorkOrder))
		case entry.Kind != client.InboxKindHeldQueue:
		case event.Change == client.FeedChangeOpened:
			p.story.linef("inbox", "%s", entry.Summary)
			if err := os.RemoveAll(spent); err != nil {
				return err
			}
		case event.Change == client.FeedChangeSettled:
			p.story.linef("andon", "tries one letter when the quota resets, lets the rest go, and closes the entry")
			resumed = true
		}
		if resumed && ended {
			break
		}
	}
	return p.verifyOutage(ctx, order.ID)
}

func (d *demo) verifyOutage(ctx context.Context, orderID string) error {
	r, err := d.readRecord(ctx, orderID)
	if err != nil {
		return err
	}
	holds := slices.DeleteFunc(r.alerts, func(alert client.ScanAlert) bool { return alert.Kind != client.ScanAlertKindQueueHeld })
	if r.order.Status != client.WorkOrderStatusCompleted || len(holds) != 1 || len(r.decisions) > 0 {
		return fmt.Errorf("the demo's letters are %s, after %s and %s", r.order.Status, view.Count(len(holds), "hold"), view.Count(len(r.decisions), "decision"))
	}
	fmt.Fprintf(d.Story, "\nAll %d letters went out, for one inbox entry and no decision.\n", r.order.Progress.Met)
	return nil
}
