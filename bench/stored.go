package main

import (
	"context"
	"errors"

	"github.com/andon/andon/bench/internal/measure"
)

// storedBytes measures how far the database grows with each action, indexes and the unused room in pages included.
func storedBytes(ctx context.Context, t *trial) ([]measure.Line, error) {
	const clients, actions = 16, 5000
	server, err := t.deploy(ctx)
	if err != nil {
		return nil, err
	}
	agents, runs := newAgents(server), make([]*agentRun, clients)
	if err := agents.fill(ctx, runs); err != nil {
		return nil, err
	}
	before, err := server.database.Size(ctx)
	if err != nil {
		return nil, err
	}
	if _, err := measure.Load(ctx, clients, measure.Times(actions), func(i int) error { return agents.act(ctx, runs[i]) }); err != nil {
		return nil, err
	}
	after, err := server.database.Size(ctx)
	line := measure.Absolute("Stored for an action", " KB", []float64{float64(after-before) / actions / 1000}, measure.AtMost(6))
	return []measure.Line{line}, errors.Join(err, agents.check(ctx))
}
