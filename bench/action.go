package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"

	"github.com/andon/andon/bench/internal/measure"
	"github.com/andon/andon/client"
)

func actionRate(clients int, onPostgres, onSQLite measure.Target) measurement {
	return func(ctx context.Context, t *trial) ([]measure.Line, error) {
		return compareActions(ctx, t, clients, fmt.Sprintf("An action, %d clients", clients), measure.Rate(), t.byStore(onPostgres, onSQLite))
	}
}

func actionLatency(ctx context.Context, t *trial) ([]measure.Line, error) {
	return compareActions(ctx, t, 1, "An action, one client", measure.Latency(), t.byStore(measure.AtMost(1), measure.Target{}))
}

func compareActions(ctx context.Context, t *trial, clients int, work string, metric measure.Metric, target measure.Target) ([]measure.Line, error) {
	server, err := t.deploy(ctx)
	if err != nil {
		return nil, err
	}
	agents, runs := newAgents(server), make([]*agentRun, clients)
	andon := measure.Contender{
		Name:    "Andon",
		Prepare: func(ctx context.Context) error { return agents.fill(ctx, runs) },
		Turn: func(ctx context.Context) (measure.Sample, error) {
			return measure.Load(ctx, clients, measure.For(t.turn), func(i int) error { return agents.act(ctx, runs[i]) })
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
	*client.Executor
	actions int
}

func newAgents(server *deployment) *agents {
	return &agents{server: server, text: kilobyte(), result: payload()}
}

func (a *agents) start(ctx context.Context) (*agentRun, error) {
	started, err := a.server.client.StartRun(ctx, client.RunStartInput{Factory: factory, Policy: policy, Task: "Store records"})
	run := &agentRun{Executor: a.server.client.Executor(client.ExecutorConfig{RunID: started.ID, Credential: started.Credential})}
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

// next is an action that the run has not done yet.
func (a *agents) next(run *agentRun) client.Action {
	return client.Action{Name: "store", Arguments: fmt.Appendf(nil, `{"run":%q,"number":%d,"text":"%s"}`, run.RunID(), run.actions+1, a.text)}
}

// act may be called for different runs at once.
func (a *agents) act(ctx context.Context, run *agentRun) error {
	store := a.next(run)
	run.actions++
	_, err := run.Do(ctx, client.ProposalInput{Action: store}, func(context.Context) (json.RawMessage, error) { return json.RawMessage(a.result), nil })
	return err
}

// check counts what every run has stored, and verifies the evidence of the first and the last.
func (a *agents) check(ctx context.Context) error {
	for _, run := range a.runs {
		attempts, unresolved, err := a.server.conn.Attempts(ctx, a.server.Owner, run.RunID())
		if err := errors.Join(expect("stored attempts", run.actions, attempts, err), expect("unresolved dispatches", 0, unresolved, nil)); err != nil {
			return err
		}
	}
	succeeded := regexp.MustCompile(`result +SUCCEEDED`)
	for _, run := range []*agentRun{a.runs[0], a.runs[len(a.runs)-1]} {
		report, err := a.server.Verify(ctx, run.RunID())
		if err := expect("actions with a signed success", run.actions, len(succeeded.FindAllString(report, -1)), err); err != nil {
			return err
		}
	}
	return nil
}
