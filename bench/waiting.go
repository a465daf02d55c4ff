package main

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/andon/andon/bench/internal/lab"
	"github.com/andon/andon/bench/internal/measure"
	"github.com/andon/andon/client"
)

// withWorkersWaiting sets a card that 200 workers wait for beside one that two wait for. Workers who
// are woken for nothing need not delay the card, so the cost is judged by processor time as well.
func withWorkersWaiting(ctx context.Context, t *trial) ([]measure.Line, error) {
	const many, few, perTurn = 200, 2, 100
	var waiting sync.WaitGroup
	defer waiting.Wait()
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)

	var (
		contenders []measure.Contender
		servers    []*deployment
	)
	for _, workers := range []int{many, few} {
		server, err := t.deploy(ctx)
		if err != nil {
			return nil, err
		}
		s, finished := t.newStation(server, workers), make(chan struct{}, workers)
		for i := range workers {
			worker, err := s.hire(ctx, i)
			if err != nil {
				return nil, err
			}
			waiting.Go(func() { stop(worker.serve(ctx, finished)) })
		}
		servers = append(servers, server)
		contenders = append(contenders, measure.Contender{
			Name: fmt.Sprint("with ", workers),
			Turn: func(ctx context.Context) (measure.Sample, error) {
				return measure.Load(ctx, 1, measure.Times(perTurn), func(int) error { return s.orderAndAwait(ctx, finished) })
			},
			Check: s.check,
		})
	}
	series, err := t.compare(ctx, servers[0], contenders...)
	if err != nil {
		return nil, errors.Join(err, context.Cause(ctx))
	}
	cpu := func(s measure.Series) float64 {
		return float64(s.CPUPerOperation(lab.Server) + s.CPUPerOperation(lab.Postgres))
	}
	work := fmt.Sprintf("A card, %d workers waiting", many)
	return []measure.Line{
		measure.Ratio(work, measure.Latency(), series[0], series[1], measure.AtMost(1.2)),
		measure.Absolute(fmt.Sprintf("%s: processor time against %d", work, few), "×", []float64{cpu(series[0]) / cpu(series[1])}, measure.AtMost(1.2)),
	}, nil
}

// hire returns one of the station's workers, with a name, a token and a client of its own.
func (s *station) hire(ctx context.Context, number int) (_ *station, err error) {
	own := *s.server
	if own.worker, err = own.conn.NewToken(ctx, own.Owner, "WORKER"); err != nil {
		return nil, err
	}
	own.client, err = client.New("http://"+own.Address, own.worker)
	return &station{server: &own, workers: 1, payload: s.payload, name: fmt.Sprint(s.name, "-", number)}, err
}

// serve tells of each card that it finishes, until it fails or ctx ends.
func (s *station) serve(ctx context.Context, finished chan<- struct{}) error {
	for {
		if err := s.workOne(ctx); err != nil {
			return err
		}
		finished <- struct{}{}
	}
}

func (s *station) orderAndAwait(ctx context.Context, finished <-chan struct{}) error {
	if err := s.order(ctx, 1, 1); err != nil {
		return err
	}
	select {
	case <-finished:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
