package demo

import (
	"context"
	"fmt"

	"github.com/andon/andon/client"
	"github.com/andon/andon/cmd/andon/internal/local"
	"github.com/andon/andon/cmd/andon/internal/view"
)

// leftForUser is how many of April's items end up in the inbox, if the supervisors follow rules.
const leftForUser = 3

const invitation = `
Your turn. April's order is stuck too, and this time the demo does not answer.

%s
Run those in another terminal; from a checkout, andon is "go run ./cmd/andon". Also try
andon inbox, andon status and andon watch. The factory and its ledgers are in %s.
%s
Or settle them in the dashboard. This link signs you in, once; andon dashboard makes another.

    %s

What you decide is told here. Interrupt to end the demo.
`

// publish lets the user's commands find the demo, if it can. The demo works either way.
func (d *demo) publish(ctx context.Context) (withdraw func()) {
	dir, err := local.DefaultDir()
	if err != nil {
		return func() {}
	}
	published, err := local.Publish(ctx, dir, local.Demo, d.owner.URL)
	if err != nil {
		return func() {}
	}
	d.owner = published.Endpoint
	return func() { _ = published.Close() } // A file without its lock is ignored anyway.
}

// connectionHint says how to reach the demo when the user's commands would not find it.
func (d *demo) connectionHint() string {
	if dir, err := local.DefaultDir(); err == nil {
		if found, err := local.Find(dir, ""); err == nil && found == d.owner {
			return ""
		}
	}
	return fmt.Sprintf("Your commands would not find this demo by themselves, so first run:\n    export ANDON_SERVER=%s ANDON_TOKEN=%s\n", d.owner.URL, d.owner.Token)
}

// handOver leaves work in the inbox, and tells what happens to it until ctx ends.
func (d *demo) handOver(ctx context.Context) error {
	_, cursor, err := d.order(ctx, "april.yaml")
	if err != nil {
		return err
	}
	if err := d.awaitInbox(ctx, cursor); err != nil {
		return err
	}
	if cursor, err = d.api.FeedCursor(ctx); err != nil {
		return err
	}
	waiting, err := client.Collect(d.api.Inbox(ctx, client.InboxFilter{}))
	if err != nil {
		return err
	}
	owner := d.api.WithToken(d.owner.Token)
	link, err := owner.SignInLink(ctx)
	if err != nil {
		return err
	}
	fmt.Fprintf(d.Story, invitation, view.Inbox(waiting), d.workspace, d.connectionHint(), link.URL)

	story := d.newStory()
	for event, err := range d.api.Watch(ctx, client.WatchOptions{After: cursor}) {
		if err != nil {
			return err
		}
		story.tell(event)
		if event.Entry != nil && event.Change == client.FeedChangeOpened {
			story.linef("inbox", "%s", event.Entry.Summary)
			fmt.Fprint(d.Story, view.Commands(*event.Entry))
		}
	}
	return nil
}

// awaitInbox returns once the entries that are sure to come have come. What a model passes up is its own choice.
func (d *demo) awaitInbox(ctx context.Context, cursor string) error {
	missing := 1
	if d.scripted() {
		missing = leftForUser
	}
	for event, err := range d.api.Watch(ctx, client.WatchOptions{Feeds: []client.Feed{client.FeedInbox}, After: cursor}) {
		if err != nil {
			return err
		}
		if event.Change != client.FeedChangeOpened {
			continue
		}
		if missing--; missing == 0 {
			break
		}
	}
	return nil
}
