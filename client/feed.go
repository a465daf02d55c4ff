package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"
	"time"
)

// Feed names one of the live feeds.
type Feed string

// The feeds.
const (
	FeedDecisions Feed = "decision"
	FeedStops     Feed = "stop"
	FeedAlerts    Feed = "alert"
	FeedCards     Feed = "card"
	FeedInbox     Feed = "inbox"
	FeedOrders    Feed = "order"
	FeedRuns      Feed = "run"
	FeedFactories Feed = "factory"
)

var feedQueries = map[Feed]string{
	FeedDecisions: decisionFeed_Operation,
	FeedStops:     stopContextFeed_Operation,
	FeedAlerts:    scanAlertFeed_Operation,
	FeedCards:     cardFeed_Operation,
	FeedInbox:     inboxFeed_Operation,
	FeedOrders:    workOrderFeed_Operation,
	FeedRuns:      runFeed_Operation,
	FeedFactories: factoryFeed_Operation,
}

// Feeds lists every feed.
func Feeds() []Feed { return slices.Sorted(maps.Keys(feedQueries)) }

// FeedEvent is one change. Its Feed says which object is set; a stop has both Run and
// StopContext, and a receipt has Run, Receipt and Permit. The object is never older than the event, but it may be newer.
type FeedEvent struct {
	Feed Feed `json:"feed"`
	// Cursor resumes the watch from just after this event, with no gap or repeat in any of its
	// feeds. That of a watch of several feeds holds a place in each, and only this package reads it.
	Cursor string     `json:"cursor"`
	Change FeedChange `json:"change"`
	// Type says exactly what happened to an order, a run or a factory, such as "order.completed".
	Type string `json:"type,omitempty"`

	Decision    *Decision    `json:"decision,omitempty"`
	Run         *Run         `json:"run,omitempty"`
	StopContext *StopContext `json:"stopContext,omitempty"`
	Alert       *ScanAlert   `json:"alert,omitempty"`
	Card        *Card        `json:"card,omitempty"`
	Entry       *InboxEntry  `json:"entry,omitempty"`
	WorkOrder   *WorkOrder   `json:"workOrder,omitempty"`
	Receipt     *Receipt     `json:"receipt,omitempty"`
	Permit      *Permit      `json:"permit,omitempty"`
	Factory     *Factory     `json:"factory,omitempty"`
}

// WatchOptions picks what to watch. Its zero value watches every factory, from now.
type WatchOptions struct {
	// Feeds is empty for decisions, stops, alerts, cards and the inbox.
	Feeds   []Feed
	Factory string
	// After is the cursor of an event, or one from [Client.FeedCursor].
	After string
	// OnDisconnect is told why a connection was lost, before the next is tried.
	OnDisconnect func(error)
}

// RestoredAt returns when the database was found to have been restored, or nil if it is in service.
func (c *Client) RestoredAt(ctx context.Context) (*time.Time, error) {
	reply, err := getRestoredAt(ctx, c.api)
	return reply.RestoredAt, err
}

// FeedCursor returns the present place in the feeds. Read it, then query, then watch
// after it, and nothing is missed.
func (c *Client) FeedCursor(ctx context.Context) (string, error) {
	reply, err := getFeedCursor(ctx, c.api)
	return reply.FeedCursor, err
}

// Watch follows feeds over one WebSocket, which it opens when the loop starts and closes
// when the loop ends. Each feed comes in order, without gaps or repeats; events of
// different feeds may overtake each other.
//
// A connection that is lost is made again, and each feed resumes from its own cursor.
// The sequence ends with an error: the context's, a refusal, or that of a first
// connection that could not be made.
func (c *Client) Watch(ctx context.Context, options WatchOptions) iter.Seq2[FeedEvent, error] {
	return func(yield func(FeedEvent, error) bool) {
		err := c.watch(ctx, options, func(event FeedEvent) bool { return yield(event, nil) })
		if !errors.Is(err, errLoopEnded) {
			yield(FeedEvent{}, cmp.Or(ctx.Err(), err))
		}
	}
}

var errLoopEnded = errors.New("the caller stopped watching")

func (c *Client) watch(ctx context.Context, options WatchOptions, deliver func(FeedEvent) bool) error {
	subscriptions, err := c.subscriptions(ctx, options)
	if err != nil {
		return err
	}
	return c.api.stayConnected(ctx, options.OnDisconnect, func(conn *socket) error { return follow(conn, subscriptions, deliver) })
}

// stayConnected calls use with a connection, and with a new one each time that it is lost.
func (t transport) stayConnected(ctx context.Context, onDisconnect func(error), use func(*socket) error) error {
	conn, err := t.dial(ctx)
	if err != nil {
		return err
	}
	for {
		err = use(conn)
		conn.close()
		if ctx.Err() != nil || !Temporary(err) {
			return err
		}
		if onDisconnect != nil {
			onDisconnect(err)
		}
		if conn, err = t.redial(ctx); err != nil {
			return err
		}
	}
}

// subscription is the request for a feed, from the last event that was delivered.
type subscription struct {
	Query     string `json:"query"`
	Variables struct {
		Factory string `json:"factory,omitempty"`
		After   string `json:"after"`
	} `json:"variables"`
}

func (c *Client) subscriptions(ctx context.Context, options WatchOptions) (map[Feed]*subscription, error) {
	// Without a cursor, what happened during a disconnect before the first event would be lost.
	if options.After == "" {
		var err error
		if options.After, err = c.FeedCursor(ctx); err != nil {
			return nil, err
		}
	}
	if len(options.Feeds) == 0 {
		options.Feeds = []Feed{FeedAlerts, FeedCards, FeedDecisions, FeedInbox, FeedStops}
	}
	chosen := map[Feed]*subscription{}
	for _, feed := range options.Feeds {
		s, after := &subscription{Query: feedQueries[feed]}, placeIn(options.After, feed)
		switch {
		case s.Query == "":
			return nil, fmt.Errorf("there is no feed %q; the feeds are %v", feed, Feeds())
		case after == "":
			return nil, &Error{Code: CodeInvalidInput, Message: fmt.Sprintf("the cursor has no place in the %s feed; use one from a watch of the same feeds", feed)}
		}
		s.Variables.Factory, s.Variables.After, chosen[feed] = options.Factory, after, s
	}
	return chosen, nil
}

// joinCursors writes the place of every feed, as in "card:feed_7,stop:feed_3". One event's
// own position would not do, since the other feeds may not have come that far.
func joinCursors(subscriptions map[Feed]*subscription) string {
	var places []string
	for feed, s := range subscriptions {
		if len(subscriptions) == 1 {
			return s.Variables.After
		}
		places = append(places, string(feed)+":"+s.Variables.After)
	}
	slices.Sort(places)
	return strings.Join(places, ",")
}

// placeIn returns a feed's part of a cursor, or "" if it has none. A server's own cursor fits every feed.
func placeIn(cursor string, feed Feed) string {
	if !strings.Contains(cursor, ":") {
		return cursor
	}
	for part := range strings.SplitSeq(cursor, ",") {
		if place, ok := strings.CutPrefix(part, string(feed)+":"); ok {
			return place
		}
	}
	return ""
}

// follow delivers one connection's events, and returns why they ended.
func follow(conn *socket, subscriptions map[Feed]*subscription, deliver func(FeedEvent) bool) error {
	for feed, s := range subscriptions {
		if err := conn.send(string(feed), "subscribe", s); err != nil {
			return err
		}
	}
	for {
		event, id, err := nextEvent[FeedEvent](conn)
		if err != nil {
			return err
		}
		event.Feed = Feed(id)
		s := subscriptions[event.Feed]
		if s == nil {
			return fmt.Errorf("the server sent an event of %q, which was not asked for", event.Feed)
		}
		s.Variables.After = event.Cursor
		event.Cursor = joinCursors(subscriptions)
		if !deliver(event) {
			return errLoopEnded
		}
	}
}

// redial connects again, for as long as the server does not answer.
func (t transport) redial(ctx context.Context) (*socket, error) {
	var delays backoff
	for {
		if err := delays.wait(ctx); err != nil {
			return nil, err
		}
		if conn, err := t.dial(ctx); !Temporary(err) {
			return conn, err
		}
	}
}
