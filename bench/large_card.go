package main

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/andon/andon/bench/internal/measure"
	"github.com/andon/andon/client"
)

// onALargeCard sets actions and heartbeats on cards that carry much beside those on a card that carries a kilobyte.
func onALargeCard(ctx context.Context, t *trial) ([]measure.Line, error) {
	const megabyte, perTurn = 1024, 100
	server, err := t.deploy(ctx)
	if err != nil {
		return nil, err
	}
	if err := server.conn.Apply(ctx, server.Owner, withRelay(definition)); err != nil {
		return nil, err
	}
	agents := newAgents(server)
	cards := []*heldCard{
		{name: "a small card", inputKB: 1, artifactKB: 1},
		{name: "10 MB of artifacts", inputKB: 1, artifactKB: megabyte},
		{name: "a 1 MB input", inputKB: megabyte, artifactKB: 1},
	}
	var actions, heartbeats []measure.Contender
	for _, card := range cards {
		if err := card.bring(ctx, agents); err != nil {
			return nil, err
		}
		repeating := func(operation func(context.Context) error) measure.Contender {
			return measure.Contender{Name: card.name, Turn: func(ctx context.Context) (measure.Sample, error) {
				return measure.Load(ctx, 1, measure.Times(perTurn), func(int) error { return operation(ctx) })
			}}
		}
		actions = append(actions, repeating(func(ctx context.Context) error { return agents.act(ctx, card.run) }))
		heartbeats = append(heartbeats, repeating(card.heartbeat))
		heartbeats[len(heartbeats)-1].Check = card.check
	}
	actions[0].Check = agents.check
	series, err := t.compare(ctx, server, append(actions, heartbeats...)...)
	if err != nil {
		return nil, err
	}
	var lines []measure.Line
	for i, work := range []string{"An action", "A heartbeat"} {
		small, large := series[i*len(cards)], series[i*len(cards)+1:(i+1)*len(cards)]
		for _, each := range large {
			lines = append(lines, measure.Ratio(work+" on a card with "+each.Name, measure.Latency(), each, small, measure.AtMost(1.2)))
		}
	}
	return lines, nil
}

// relayArtifacts is how many stations a card passes, each adding an artifact, before the one whose worker acts.
const relayArtifacts = 10

func withRelay(definition string) string {
	var relay strings.Builder
	relay.WriteString("workflows:\n  relay:\n    intakes: [s0]\n    stations:\n")
	for i := range relayArtifacts {
		fmt.Fprintf(&relay, "      s%d: {queue: relay, next: s%d}\n", i, i+1)
	}
	fmt.Fprintf(&relay, "      s%d: {queue: relay, policy: %s, lease: 10m, next: done}\n", relayArtifacts, policy)
	return strings.Replace(definition, "workflows:\n", relay.String(), 1)
}

// heldCard is a card at the relay's last station, and the run that holds it there.
type heldCard struct {
	name                string
	inputKB, artifactKB int

	run    *agentRun
	holder *client.Client
}

func kilobytes(n int) string {
	var text strings.Builder
	for range n {
		text.WriteString(kilobyte())
	}
	return text.String()
}

// bring orders the card, and works it up to the last station.
func (c *heldCard) bring(ctx context.Context, agents *agents) error {
	server := agents.server
	if _, err := server.conn.Order(ctx, server.Owner, factory, "relay/s0", 1, `{"text":"`+kilobytes(c.inputKB)+`"}`); err != nil {
		return err
	}
	for i := 0; ; i++ {
		lease, err := server.conn.Claim(ctx, server.worker, factory, "relay", 10)
		if err != nil {
			return err
		}
		if i == relayArtifacts {
			c.holder = server.client.WithToken(lease.Credential)
			c.run = &agentRun{Executor: server.client.Executor(client.ExecutorConfig{RunID: lease.Run.ID, Credential: lease.Credential})}
			agents.runs = append(agents.runs, c.run)
			return nil
		}
		if err := server.conn.Complete(ctx, lease, fmt.Sprintf(`{"part%d":"%s"}`, i, kilobytes(c.artifactKB))); err != nil {
			return err
		}
	}
}

func (c *heldCard) heartbeat(ctx context.Context) error {
	pulse, err := c.holder.Heartbeat(ctx, client.RunHeartbeatInput{RunID: c.run.RunID()})
	if err == nil && pulse.Status != client.RunStatusRunning {
		return fmt.Errorf("a heartbeat found its run %s", pulse.Status)
	}
	return err
}

// check finds that the card still carries all that it was given.
func (c *heldCard) check(ctx context.Context) error {
	card, err := c.holder.RootCard(ctx, c.run.RunID())
	if err != nil {
		return err
	}
	carried := 0
	for _, object := range []json.RawMessage{card.Input, card.Artifacts} {
		var texts map[string]string
		if err := json.Unmarshal(object, &texts); err != nil {
			return err
		}
		for _, text := range texts {
			carried += len(text)
		}
	}
	return expect("bytes on the card", 1024*(c.inputKB+relayArtifacts*c.artifactKB), carried, nil)
}
