package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/andon/andon/bench/internal/lab"
	"github.com/andon/andon/bench/internal/measure"
)

// row is one kind of work. It runs once on each store, with servers and databases of its own.
type row struct {
	name         string
	measure      measurement
	postgresOnly bool
	// note is printed above the table.
	note string
}

type measurement func(context.Context, *trial) ([]measure.Line, error)

func rows() []row {
	return []row{
		{name: "action-16", measure: actionRate(16, measure.AtLeast(2), measure.AtLeast(2.5))},
		{name: "action-64", measure: actionRate(64, measure.AtLeast(2.5), measure.Target{})},
		{name: "action-single", measure: actionLatency},
		{name: "stored", measure: storedBytes},
		{name: "overload", measure: overload},
		{name: "card-large", measure: cardRate(1, 1000)},
		{name: "card-small", measure: cardRate(80, 5)},
		{name: "fanout-one", measure: fanOut(1)},
		{name: "fanout-redis", measure: fanOut(2), postgresOnly: true},
		{name: "fanout-unlike", measure: fanOutUnlike},
		{name: "history", measure: withHistory, note: historyNote},
		{name: "growth-run", measure: inALongRun},
		{name: "growth-order", measure: inALargeOrder},
		{name: "growth-card", measure: onALargeCard},
		{name: "growth-waiting", measure: withWorkersWaiting},
		{name: "long-run", measure: readingALongRun},
		{name: "status", measure: statusOfManyOrders},
		{name: "growth-claim", measure: inABudgetedOrder},
		{name: "hook", measure: hookProcess},
		{name: "idle", measure: idle},
	}
}

func rowNames() string {
	var names []string
	for _, r := range rows() {
		names = append(names, r.name)
	}
	return strings.Join(names, ", ")
}

func (r row) run(ctx context.Context, shared *lab.Lab, o options, store lab.Store) (lines []measure.Line, err error) {
	fmt.Fprintf(os.Stderr, "%s %s on %s\n", time.Now().Format(time.TimeOnly), r.name, store)
	own, err := shared.Sub()
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, own.Close()) }()
	lines, err = r.measure(ctx, &trial{Lab: own, options: o, name: r.name, store: store})
	if err != nil {
		return nil, fmt.Errorf("%w%s", err, own.Output())
	}
	for i := range lines {
		lines[i].Store = string(store)
	}
	return lines, nil
}
