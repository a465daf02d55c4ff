package main

import (
	"context"
	"fmt"

	"github.com/andon/andon/bench/internal/api"
	"github.com/andon/andon/bench/internal/measure"
)

// inALongRun sets actions after a run's 10,000th step beside those around its 10th.
func inALongRun(ctx context.Context, t *trial) ([]measure.Line, error) {
	const longSteps, shortRuns, stepsBefore, stepsTimed = 10_000, 10, 5, 10
	server, err := t.deploy(ctx)
	if err != nil {
		return nil, err
	}
	agents := newAgents(server)
	act := func(ctx context.Context, actions int, runs ...*agentRun) (measure.Sample, error) {
		next := 0
		return measure.Load(ctx, 1, measure.Times(actions), func(int) error {
			next++
			return agents.act(ctx, runs[next%len(runs)])
		})
	}
	long, err := agents.start(ctx)
	if err != nil {
		return nil, err
	}
	if _, err := act(ctx, longSteps, long); err != nil {
		return nil, err
	}
	short := make([]*agentRun, shortRuns)
	series, err := t.compare(ctx, server,
		measure.Contender{
			Name:  "at 10000",
			Turn:  func(ctx context.Context) (measure.Sample, error) { return act(ctx, shortRuns*stepsTimed, long) },
			Check: agents.check,
		},
		measure.Contender{
			Name: "at 10",
			Prepare: func(ctx context.Context) error {
				if err := agents.fill(ctx, short); err != nil {
					return err
				}
				_, err := act(ctx, shortRuns*stepsBefore, short...)
				return err
			},
			Turn: func(ctx context.Context) (measure.Sample, error) { return act(ctx, shortRuns*stepsTimed, short...) },
		})
	if err != nil {
		return nil, err
	}
	return []measure.Line{measure.Ratio("An action at 10000 steps", measure.Latency(), series[0], series[1], measure.AtMost(1.2))}, nil
}

// inALargeOrder sets finishing an item of 1,000 beside finishing one of 100.
func inALargeOrder(ctx context.Context, t *trial) ([]measure.Line, error) {
	return t.besideASmallOrder(ctx, "Finishing an item of 1000", 100, 1, (*station).finishing)
}

// besideASmallOrder times the same work in an order of 1,000 and in smaller ones. The turns together
// go through a whole large order, so that neither its start nor its end is left out.
func (t *trial) besideASmallOrder(ctx context.Context, work string, small, workers int,
	contender func(s *station, orderSize, perTurn int) measure.Contender,
) ([]measure.Line, error) {
	const large = 1000
	var (
		contenders []measure.Contender
		servers    []*deployment
	)
	for _, size := range []int{large, small} {
		server, err := t.deploy(ctx)
		if err != nil {
			return nil, err
		}
		servers = append(servers, server)
		contenders = append(contenders, contender(t.newStation(server, workers), size, max(large/(t.rounds+1), 1)))
	}
	series, err := t.compare(ctx, servers[0], contenders...)
	if err != nil {
		return nil, err
	}
	return []measure.Line{measure.Ratio(work, measure.Latency(), series[0], series[1], measure.AtMost(1.2))}, nil
}

// finishing claims runs before each turn, and has the turn complete them.
func (s *station) finishing(orderSize, perTurn int) measure.Contender {
	var (
		queued int
		leases []api.Lease
	)
	return measure.Contender{
		Name: fmt.Sprint("of ", orderSize),
		Prepare: func(ctx context.Context) (err error) {
			for ; queued < perTurn && err == nil; queued += orderSize {
				err = s.order(ctx, 1, orderSize)
			}
			leases, queued = make([]api.Lease, perTurn), queued-perTurn
			for i := 0; i < perTurn && err == nil; i++ {
				leases[i], err = s.claim(ctx, s.server.conn)
			}
			return err
		},
		Turn: func(ctx context.Context) (measure.Sample, error) {
			return measure.Load(ctx, 1, measure.Times(perTurn), func(int) error {
				lease := leases[0]
				leases = leases[1:]
				return s.server.conn.Complete(ctx, lease, s.payload)
			})
		},
		Check: func(ctx context.Context) error {
			if _, err := s.work(ctx, queued); err != nil {
				return err
			}
			return s.check(ctx)
		},
	}
}
