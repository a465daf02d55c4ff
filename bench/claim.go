package main

import (
	"context"
	"fmt"

	"github.com/andon/andon/bench/internal/measure"
	"github.com/andon/andon/client"
)

// inABudgetedOrder sets a claim in an order of 1,000 beside one in an order of 50. Each claim is charged to its order's budget.
func inABudgetedOrder(ctx context.Context, t *trial) ([]measure.Line, error) {
	return t.besideASmallOrder(ctx, "A claim in a budgeted order of 1000", 50, workers, (*station).claiming)
}

// claiming has each turn claim runs one at a time, and completes them before the next.
func (s *station) claiming(orderSize, perTurn int) measure.Contender {
	queued, held := 0, make(chan client.Assignment, perTurn)
	finishHeld := func(ctx context.Context) error {
		if len(held) == 0 {
			return nil
		}
		_, err := measure.Load(ctx, s.workers, measure.Times(len(held)), func(int) error { return s.finish(ctx, <-held) })
		return err
	}
	return measure.Contender{
		Name: fmt.Sprint("of ", orderSize),
		Prepare: func(ctx context.Context) error {
			err := finishHeld(ctx)
			for ; queued < perTurn && err == nil; queued += orderSize {
				err = s.order(ctx, 1, orderSize)
			}
			queued -= perTurn
			return err
		},
		Turn: func(ctx context.Context) (measure.Sample, error) {
			return measure.Load(ctx, 1, measure.Times(perTurn), func(int) error {
				assigned, err := s.await(ctx)
				held <- assigned
				return err
			})
		},
		Check: func(ctx context.Context) error {
			if err := finishHeld(ctx); err != nil {
				return err
			}
			if _, err := s.work(ctx, queued); err != nil {
				return err
			}
			return s.check(ctx)
		},
	}
}
