package main

import (
	"context"
	"fmt"
	"os/exec"

	"github.com/andon/andon/bench/internal/measure"
)

// statusOfManyOrders times "andon status" with 2,000 orders that ended in the last day, beside 200.
// It then places as many again, and times it with those open.
func statusOfManyOrders(ctx context.Context, t *trial) ([]measure.Line, error) {
	sizes := [2]int{2000, 200}
	var pasts [2]*past
	for i, orders := range sizes {
		var err error
		if pasts[i], err = t.newPast(ctx, orders*seedOrderSize); err != nil {
			return nil, err
		}
	}
	compare := func(work string, want func(orders int) string) (measure.Line, error) {
		var contenders []measure.Contender
		for i, orders := range sizes {
			contenders = append(contenders, t.processes(fmt.Sprint("of ", orders), want(orders), func(ctx context.Context) *exec.Cmd {
				return pasts[i].server.AsOwner(ctx, "status")
			}))
		}
		series, err := t.compare(ctx, pasts[0].server, contenders...)
		if err != nil {
			return measure.Line{}, err
		}
		return measure.Ratio(work, measure.Latency(), series[0], series[1], measure.AtMost(2)), nil
	}
	ended, err := compare("andon status, 2000 ended orders", func(orders int) string { return fmt.Sprintf(": %d orders ended", orders) })
	if err != nil {
		return nil, err
	}
	for i, orders := range sizes {
		if err := pasts[i].order(ctx, orders, 1); err != nil {
			return nil, err
		}
	}
	// The order with the stuck cards is open too, and ten are shown.
	open, err := compare("andon status, 2000 more that are open", func(orders int) string { return fmt.Sprintf(" %d earlier open orders", orders+1-10) })
	return []measure.Line{ended, open}, err
}
