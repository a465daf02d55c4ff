package invariant

import (
	"context"

	"github.com/andon/andon/ent/alert"
	entcard "github.com/andon/andon/ent/card"
	entdecision "github.com/andon/andon/ent/decision"
	"github.com/andon/andon/ent/feedentry"
	"github.com/andon/andon/ent/inboxentry"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/storage/feed"
)

// checkFeed counts positions, which are unique. Until the feed has been pruned, it also counts
// an event for the opening and for the end of every object.
func (c *checker) checkFeed(ctx context.Context) error {
	floor, head, err := feed.Span(ctx, c.db)
	if err != nil {
		return err
	}
	kept, err := c.db.FeedEntry.Query().Where(feedentry.PositionGT(floor), feedentry.PositionLTE(head)).Count(ctx)
	if err != nil {
		return err
	}
	if int64(kept) != head-floor {
		c.failf(FeedIsWhole, "the feed", "has %d of the %d positions from %d on", kept, head-floor, floor+1)
	}
	if floor > 0 {
		return nil
	}

	for _, of := range []struct {
		topic  domain.Topic
		change domain.Change
		count  func(context.Context) (int, error)
	}{
		{domain.TopicCards, domain.Opened, c.db.Card.Query().Count},
		{domain.TopicCards, domain.Settled, c.db.Card.Query().Where(entcard.StatusIn(domain.CardDone, domain.CardDropped)).Count},
		{domain.TopicDecisions, domain.Opened, c.db.Decision.Query().Count},
		{domain.TopicDecisions, domain.Settled, c.db.Decision.Query().Where(entdecision.SettledAtNotNil()).Count},
		{domain.TopicAlerts, domain.Opened, c.db.Alert.Query().Count},
		{domain.TopicAlerts, domain.Settled, c.db.Alert.Query().Where(alert.ResolvedAtNotNil()).Count},
		{domain.TopicInbox, domain.Opened, c.db.InboxEntry.Query().Count},
		{domain.TopicInbox, domain.Settled, c.db.InboxEntry.Query().Where(inboxentry.SettledAtNotNil()).Count},
	} {
		objects, err := of.count(ctx)
		if err != nil {
			return err
		}
		events, err := c.db.FeedEntry.Query().Where(feedentry.TopicEQ(of.topic), feedentry.ChangeEQ(of.change)).Count(ctx)
		if err != nil {
			return err
		}
		if events != objects {
			c.failf(FeedIsWhole, "the feed", "of %s has %d events %s, for %d objects", of.topic, events, of.change, objects)
		}
	}
	return nil
}
