package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/andon/andon/bench/internal/api"
	"github.com/andon/andon/bench/internal/history"
	"github.com/andon/andon/bench/internal/measure"
)

const (
	// The seed is the history that is really played. One card of each order fails once.
	seedOrders, seedOrderSize = 20, 10
	seedCards                 = seedOrders * seedOrderSize

	shortHistory = 10_000
	// pageSize is also how many cards are stuck while the history is read.
	pageSize = 50

	historyNote = "A history is 200 cards played through the API, one in ten failing up to a person, then copied in SQL with " +
		"their orders, items, pieces, runs, decisions and inbox entries. Its payloads are short, and its evidence is not copied."
)

// withHistory reads and claims in a long history, and in a short one.
func withHistory(ctx context.Context, t *trial) (lines []measure.Line, err error) {
	var pasts [2]*past
	for i, cards := range []int{t.history, shortHistory} {
		if pasts[i], err = t.newPast(ctx, cards); err != nil {
			return nil, err
		}
	}
	const decision = "id tier status situation action failureClass createdAt card { title } workOrder { goal }"
	for _, probe := range []struct {
		work      string
		contender func(*past) measure.Contender
	}{
		{"The inbox", reading(pageSize, `{ it: inbox { totalCount nodes { id kind summary decision { `+decision+` } } } }`)},
		{"A page of people's decisions", reading(pageSize,
			`{ it: decisions(filter: {factory: "bench", tier: [PERSON], status: [DECIDED]}, last: 50) { nodes { `+decision+` } } }`)},
		{"/metrics", (*past).scraping},
		{"A claim", (*past).claiming},
		{"A scan", reading(0, `mutation { it: factoryScan(input: {factory: "bench"}) { factory { id } } }`)},
	} {
		long, short := probe.contender(pasts[0]), probe.contender(pasts[1])
		long.Name, short.Name = fmt.Sprint(probe.work, " at ", t.history), fmt.Sprint("at ", shortHistory)
		series, err := t.compare(ctx, pasts[0].server, long, short)
		if err != nil {
			return nil, err
		}
		lines = append(lines, measure.Ratio(long.Name+" cards", measure.Latency(), series[0], series[1], measure.AtMost(1.5)))
	}
	return lines, nil
}

// past is a deployment with a history.
type past struct {
	*station
	finished int
}

func (t *trial) newPast(ctx context.Context, cards int) (*past, error) {
	since := time.Now()
	server, err := t.deploy(ctx)
	if err != nil {
		return nil, err
	}
	if err := t.playSeed(ctx, server); err != nil {
		return nil, err
	}
	server.Stop()
	if err := history.Multiply(ctx, server.database, since, cards/seedCards); err != nil {
		return nil, err
	}
	if server, err = t.replica(ctx, server); err != nil {
		return nil, err
	}
	p := &past{station: t.newStation(server, 1), finished: cards}
	if err := p.order(ctx, 1, pageSize); err != nil {
		return nil, err
	}
	_, err = p.getStuck(ctx, pageSize)
	return p, err
}

func (t *trial) playSeed(ctx context.Context, server *deployment) error {
	s := t.newStation(server, 4)
	s.payload = `{"text":"Short, so that a million of these fit on a small disk."}`
	for range seedOrders {
		if err := s.order(ctx, 1, seedOrderSize); err != nil {
			return err
		}
		inbox, err := s.getStuck(ctx, 1)
		if err != nil {
			return err
		}
		if err := server.conn.Retry(ctx, server.Owner, inbox.Nodes[0].Decision.ID); err != nil {
			return err
		}
		if _, err := s.work(ctx, seedOrderSize); err != nil {
			return err
		}
	}
	return nil
}

// getStuck fails some runs, and returns the inbox once their cards have climbed to it.
func (s *station) getStuck(ctx context.Context, cards int) (inbox api.Page, err error) {
	for i := range cards {
		lease, err := s.claim(ctx, s.server.conn)
		if err != nil {
			return inbox, err
		}
		// Cards that fail alike would hold their queue.
		if err := s.server.conn.Fail(ctx, lease, "ERROR_"+strings.Repeat("X", i)); err != nil {
			return inbox, err
		}
	}
	for patient := measure.For(time.Minute); err == nil && len(inbox.Nodes) < cards && patient(); time.Sleep(10 * time.Millisecond) {
		inbox, err = api.Ask[api.Page](ctx, s.server.conn, s.server.Owner, `{ it: inbox { nodes { decision { id } } } }`, "{}")
	}
	return inbox, expect("inbox entries", cards, len(inbox.Nodes), err)
}

// reading repeats an operation, which must return this many nodes.
func reading(nodes int, operation string) func(*past) measure.Contender {
	return func(p *past) measure.Contender {
		return measure.Contender{Turn: func(ctx context.Context) (measure.Sample, error) {
			return measure.Load(ctx, 1, measure.Times(30), func(int) error {
				page, err := api.Ask[api.Page](ctx, p.server.conn, p.server.Owner, operation, "{}")
				return expect("nodes", nodes, len(page.Nodes), err)
			})
		}}
	}
}

// scraping checks each time that the decisions of the whole history are counted.
func (p *past) scraping() measure.Contender {
	var want string
	return measure.Contender{
		Prepare: func(ctx context.Context) error {
			decisions, err := p.server.conn.Count(ctx, p.server.Owner, "decisions", "{tier: [PERSON]}")
			want = fmt.Sprintf("\nandon_decisions_total{factory=%q,rung=\"PERSON\"} %v\n", factory, float64(decisions))
			return err
		},
		Turn: func(ctx context.Context) (measure.Sample, error) {
			return measure.Load(ctx, 1, measure.Times(30), func(int) error {
				figures, err := p.server.conn.Send(ctx, http.MethodGet, "/metrics", p.server.Owner, nil)
				return expect(strings.TrimSpace(want), 1, bytes.Count(figures, []byte(want)), err)
			})
		},
	}
}

func (p *past) claiming() measure.Contender {
	const claims = 50
	var leases []api.Lease
	complete := func(ctx context.Context) (err error) {
		for ; len(leases) > 0 && err == nil; leases = leases[1:] {
			err = p.server.conn.Complete(ctx, leases[0], p.payload)
			p.finished++
		}
		return err
	}
	return measure.Contender{
		Prepare: func(ctx context.Context) error { return errors.Join(complete(ctx), p.order(ctx, 1, claims)) },
		Turn: func(ctx context.Context) (measure.Sample, error) {
			return measure.Load(ctx, 1, measure.Times(claims), func(int) error {
				lease, err := p.claim(ctx, p.server.conn)
				leases = append(leases, lease)
				return err
			})
		},
		Check: func(ctx context.Context) error {
			if err := complete(ctx); err != nil {
				return err
			}
			done, err := p.server.conn.Count(ctx, p.server.Owner, "cards", "{status: [DONE]}")
			return expect("finished cards", p.finished, done, err)
		},
	}
}
