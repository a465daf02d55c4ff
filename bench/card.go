package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/andon/andon/bench/internal/api"
	"github.com/andon/andon/bench/internal/measure"
	"github.com/andon/andon/client"
)

const workers = 16

// cardRate has each turn finish some whole orders.
func cardRate(orders, orderSize int) measurement {
	return func(ctx context.Context, t *trial) ([]measure.Line, error) {
		server, err := t.deploy(ctx)
		if err != nil {
			return nil, err
		}
		andon := t.newStation(server, workers).contender("Andon", orders, orderSize)
		work := fmt.Sprintf("A card, %d workers, orders of %d", workers, orderSize)
		return t.besidePeers(ctx, server, andon, workers, work, measure.Rate(), t.byStore(measure.AtLeast(1.5), measure.Target{}))
	}
}

// station orders cards and works them off. It must be the only one to do so on its server.
type station struct {
	server  *deployment
	workers int
	payload string
	// name is what its workers call themselves.
	name string

	orders, cards int
	// lastOrder has lastSize items.
	lastOrder string
	lastSize  int
}

func (t *trial) newStation(server *deployment, workers int) *station {
	return &station{server: server, workers: workers, payload: payload(), name: "bench"}
}

// contender places the orders before each turn, and has the turn finish them.
func (s *station) contender(name string, orders, size int) measure.Contender {
	return measure.Contender{
		Name:    name,
		Prepare: func(ctx context.Context) error { return s.order(ctx, orders, size) },
		Turn:    func(ctx context.Context) (measure.Sample, error) { return s.work(ctx, orders*size) },
		Check:   s.check,
	}
}

func (s *station) order(ctx context.Context, orders, size int) (err error) {
	for i := 0; i < orders && err == nil; i++ {
		s.lastOrder, err = s.server.conn.Order(ctx, s.server.Owner, factory, intake, size, s.payload)
		s.orders, s.cards, s.lastSize = s.orders+1, s.cards+size, size
	}
	return err
}

// work makes the calls that andon worker makes for a program that prints nothing, and ends before a heartbeat is due.
func (s *station) work(ctx context.Context, cards int) (measure.Sample, error) {
	return measure.Load(ctx, s.workers, measure.Times(cards), func(int) error { return s.workOne(ctx) })
}

func (s *station) workOne(ctx context.Context) error {
	assigned, err := s.await(ctx)
	if err != nil {
		return err
	}
	return s.finish(ctx, assigned)
}

func (s *station) await(ctx context.Context) (client.Assignment, error) {
	return s.server.client.AwaitAssignment(ctx, client.AwaitOptions{Factory: factory, Queue: queue, Worker: s.name})
}

func (s *station) finish(ctx context.Context, assigned client.Assignment) error {
	asRun := s.server.client.WithToken(assigned.Credential)
	if assigned.HasDependencies {
		if _, err := asRun.Dependencies(ctx, assigned.Run.ID); err != nil {
			return err
		}
	}
	_, err := asRun.ReportResult(ctx, client.RunCompleteInput{RunID: assigned.Run.ID, Artifacts: json.RawMessage(s.payload)})
	return err
}

func (s *station) claim(ctx context.Context, conn *api.Conn) (api.Lease, error) {
	lease, err := conn.Claim(ctx, s.server.worker, factory, queue, 10)
	if err == nil && lease.Credential == "" {
		err = errors.New("a claim got no run, though cards were waiting")
	}
	return lease, err
}

// check counts what was finished, and verifies the evidence of the last order.
func (s *station) check(ctx context.Context) error {
	count := func(list, status string, want int) error {
		got, err := s.server.conn.Count(ctx, s.server.Owner, list, "{status: ["+status+"]}")
		return expect(status+" "+list, want, got, err)
	}
	report, err := s.server.Verify(ctx, s.lastOrder)
	return errors.Join(
		expect("runs whose evidence verifies", s.lastSize, strings.Count(report, "ok   run_"), err),
		count("workOrders", "COMPLETED", s.orders), count("cards", "DONE", s.cards), count("runs", "COMPLETED", s.cards),
	)
}
