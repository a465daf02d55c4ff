package main

import (
	"context"
	"encoding/json"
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
			token, err := server.conn.NewToken(ctx, server.Owner, "WORKER")
			if err != nil {
				return nil, err
			}
			waiting.Go(func() { stop(s.serve(ctx, token, fmt.Sprint("bench-", i), finished)) })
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

// serve is one worker, with connections of its own. It tells of each card that it finishes, until it fails or ctx ends.
func (s *station) serve(ctx context.Context, token, name string, finished chan<- struct{}) error {
	worker, err := client.New("http://"+s.server.Address, token)
	for err == nil {
		var lease client.Lease
		if lease, err = worker.AwaitRun(ctx, client.AwaitOptions{Factory: factory, Queue: queue, Worker: name}); err != nil {
			break
		}
		result := client.RunCompleteInput{RunID: lease.Run.ID, Artifacts: json.RawMessage(s.payload)}
		if _, err = worker.WithToken(lease.Credential).CompleteRun(ctx, result); err == nil {
			finished <- struct{}{}
		}
	}
	return err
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
