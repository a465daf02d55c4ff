package main

import (
	"context"
	"errors"
	"fmt"
	"regexp"

	"github.com/andon/andon/bench/internal/api"
	"github.com/andon/andon/bench/internal/measure"
)

func actionRate(clients int) measurement {
	return func(ctx context.Context, t *trial) ([]measure.Line, error) {
		return compareActions(ctx, t, clients, fmt.Sprintf("An action, %d clients", clients), measure.Rate(), measure.AtLeast(1.5))
	}
}

func actionLatency(ctx context.Context, t *trial) ([]measure.Line, error) {
	return compareActions(ctx, t, 1, "An action, one client", measure.Latency(), measure.AtMost(1))
}

func compareActions(ctx context.Context, t *trial, clients int, work string, metric measure.Metric, target measure.Target) ([]measure.Line, error) {
	server, err := t.deploy(ctx)
	if err != nil {
		return nil, err
	}
	agents, conns := newAgents(server), t.connect(server.Address, clients)
	runs := make([]*agentRun, clients)
	andon := measure.Contender{
		Name:    "Andon",
		Prepare: func(ctx context.Context) error { return agents.fill(ctx, runs) },
		Turn: func(ctx context.Context) (measure.Sample, error) {
			return measure.Load(ctx, clients, measure.For(t.turn), func(i int) error { return agents.act(ctx, conns[i], runs[i]) })
		},
		Check: agents.check,
	}
	return t.besidePeers(ctx, server, andon, clients, work, metric, target)
}

// agents act in runs of their own, and remember what they did.
type agents struct {
	server       *deployment
	text, result string
	runs         []*agentRun
}

type agentRun struct {
	api.Lease
	actions int
}

func newAgents(server *deployment) *agents {
	return &agents{server: server, text: kilobyte(), result: payload()}
}

func (a *agents) start(ctx context.Context) (*agentRun, error) {
	lease, err := a.server.conn.StartRun(ctx, a.server.worker, factory, policy)
	run := &agentRun{Lease: lease}
	a.runs = append(a.runs, run)
	return run, err
}

// fill replaces each of the runs with a new one.
func (a *agents) fill(ctx context.Context, runs []*agentRun) (err error) {
	for i := 0; i < len(runs) && err == nil; i++ {
		runs[i], err = a.start(ctx)
	}
	return err
}

// act may be called for different runs at once.
func (a *agents) act(ctx context.Context, conn *api.Conn, run *agentRun) error {
	run.actions++
	return conn.Act(ctx, run.Credential, "store", fmt.Sprintf(`{"run":%q,"number":%d,"text":"%s"}`, run.Run.ID, run.actions, a.text), a.result)
}

// check counts what every run has stored, and verifies the evidence of the first and the last.
func (a *agents) check(ctx context.Context) error {
	for _, run := range a.runs {
		attempts, unresolved, err := a.server.conn.Attempts(ctx, a.server.Owner, run.Run.ID)
		if err := errors.Join(expect("stored attempts", run.actions, attempts, err), expect("unresolved dispatches", 0, unresolved, nil)); err != nil {
			return err
		}
	}
	succeeded := regexp.MustCompile(`result +SUCCEEDED`)
	for _, run := range []*agentRun{a.runs[0], a.runs[len(a.runs)-1]} {
		report, err := a.server.Verify(ctx, run.Run.ID)
		if err := expect("actions with a signed success", run.actions, len(succeeded.FindAllString(report, -1)), err); err != nil {
			return err
		}
	}
	return nil
}
