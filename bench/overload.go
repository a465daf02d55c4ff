package main

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/http"

	"github.com/andon/andon/bench/internal/measure"
	"github.com/andon/andon/client"
)

const (
	// capacityClients keep the server busy, and are too few to be refused.
	capacityClients = 64
	overloadRuns    = 1000
)

// overload finds how many actions the server can take, and then offers it twice as many.
func overload(ctx context.Context, t *trial) ([]measure.Line, error) {
	server, err := t.deploy(ctx)
	if err != nil {
		return nil, err
	}
	// Each agent would keep a connection of its own.
	connections := &http.Transport{MaxIdleConnsPerHost: overloadRuns}
	defer connections.CloseIdleConnections()
	if server.client, err = client.New("http://"+server.Address, server.worker, client.WithHTTPClient(&http.Client{Transport: connections})); err != nil {
		return nil, err
	}
	agents, runs := newAgents(server), make([]*agentRun, overloadRuns)
	if err := agents.fill(ctx, runs); err != nil {
		return nil, err
	}

	var capacity float64
	full := measure.Contender{Name: "its capacity", Turn: func(ctx context.Context) (measure.Sample, error) {
		sample, err := measure.Load(ctx, capacityClients, measure.For(t.turn/2), func(i int) error {
			refused, err := agents.actOnce(ctx, runs[i])
			if refused {
				return fmt.Errorf("the server refused one of only %d clients", capacityClients)
			}
			return err
		})
		capacity = measure.Rate().Of(sample)
		return sample, err
	}}
	twice := measure.Contender{
		Name: "Andon",
		// The machine's speed drifts, so the capacity is taken again just before each turn.
		Prepare: func(ctx context.Context) error {
			_, err := full.Turn(ctx)
			return err
		},
		Turn: func(ctx context.Context) (measure.Sample, error) {
			return measure.Offer(ctx, overloadRuns, 2*capacity, t.turn*3/2, func(i int) (bool, error) { return agents.actOnce(ctx, runs[i]) })
		},
		Check: agents.check,
	}
	series, err := t.compare(ctx, server, twice, full)
	if err != nil {
		return nil, err
	}

	var answers, refusals, shares []float64
	for _, sample := range series[0].Samples {
		answers, refusals = append(answers, measure.Tail(sample.Latencies)), append(refusals, measure.Tail(sample.Refusals))
		shares = append(shares, 100*float64(len(sample.Refusals))/float64(len(sample.Refusals)+len(sample.Latencies)))
	}
	return []measure.Line{
		measure.Ratio("Actions done, at twice the load that it can take", measure.Rate(), series[0], series[1], measure.Target{}),
		measure.Absolute("An action, 99th percentile", " ms", answers, measure.Under(1000)),
		measure.Absolute("A refusal, 99th percentile", " ms", refusals, measure.Under(1000)),
		measure.Absolute("Actions refused", "%", shares, measure.Target{}),
	}, nil
}

// actOnce sends the requests that [agents.act] sends, but sends none again. A receipt must never be refused.
func (a *agents) actOnce(ctx context.Context, run *agentRun) (refused bool, err error) {
	asRun := run.AsRun()
	answer, err := asRun.Propose(ctx, a.next(run), client.ProposeOptions{Claim: true, IdempotencyKey: rand.Text()})
	switch {
	case client.CodeOf(err) == client.CodeRateLimited:
		return true, nil
	case err != nil:
		return false, err
	case answer.Verdict != client.VerdictPermitted:
		return false, fmt.Errorf("a proposal was %s: %s", answer.Verdict, answer.Reason)
	}
	run.actions++
	_, err = asRun.SendReceipt(ctx, answer.Permit.ID, client.ReceiptInput{Status: client.ReceiptStatusSucceeded, Result: []byte(a.result)})
	return false, err
}
