package main

import (
	"context"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/andon/andon/bench/internal/lab"
	"github.com/andon/andon/bench/internal/measure"
)

// idle watches a server whose workers all wait, each with a token of its own. Then it gives
// each of them a card, which shows that they were waiting.
func idle(ctx context.Context, t *trial) ([]measure.Line, error) {
	// A worker asks again every 30 seconds, so a shorter window would leave out what that costs.
	const waiting, warmUp, window = 200, 3 * time.Second, 30 * time.Second
	server, err := t.deploy(ctx)
	if err != nil {
		return nil, err
	}
	s := t.newStation(server, waiting)
	var group errgroup.Group
	for i := range waiting {
		worker, err := s.hire(ctx, i)
		if err != nil {
			return nil, err
		}
		group.Go(func() error { return worker.workOne(ctx) })
	}
	time.Sleep(warmUp)

	before, err := t.CPU()
	if err != nil {
		return nil, err
	}
	time.Sleep(window)
	after, err := t.CPU()
	if err != nil {
		return nil, err
	}
	resident, err := server.Resident()
	if err != nil {
		return nil, err
	}
	wait := func(context.Context) (measure.Sample, error) { time.Sleep(time.Second); return measure.Sample{}, nil }
	if err := t.profile(ctx, server, measure.Contender{Name: "Andon", Turn: wait}); err != nil {
		return nil, err
	}
	if err := s.order(ctx, 1, waiting); err != nil {
		return nil, err
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}

	percent := func(process string) []float64 {
		return []float64{100 * float64(after[process]-before[process]) / float64(window)}
	}
	lines := []measure.Line{
		measure.Absolute(fmt.Sprintf("Idle, %d workers waiting: of a core", waiting), "%", percent(lab.Server), measure.AtMost(1)),
		measure.Absolute("Idle: resident memory", " MB", []float64{float64(resident) / 1e6}, measure.Under(100)),
	}
	if t.store == lab.PostgreSQL {
		lines[0].Beside = "its database: " + measure.Absolute("", "%", percent(lab.Postgres), measure.Target{}).Figure
	}
	return lines, s.check(ctx)
}
