package main

import (
	"context"
	"fmt"
	"net/http"
	"os/exec"
	"strconv"
	"strings"

	"github.com/andon/andon/bench/internal/api"
	"github.com/andon/andon/bench/internal/lab"
	"github.com/andon/andon/bench/internal/measure"
)

const (
	// viewers is how many tokens the subscribers have between them.
	viewers       = 100
	eventsPerTurn = 3
	listening     = `listening on (\S+)\n`
)

// fanOut times an event from the request that causes it until the last subscriber has read it.
func fanOut(replicas int) measurement {
	return func(ctx context.Context, t *trial) ([]measure.Line, error) {
		servers, err := t.deployReplicas(ctx, replicas)
		if err != nil {
			return nil, err
		}
		first := servers[0]
		tokens := make([]string, viewers)
		for i := range tokens {
			if tokens[i], err = first.conn.NewToken(ctx, first.Owner, "VIEWER"); err != nil {
				return nil, err
			}
		}
		andon := &audience{name: "Andon", publish: func(ctx context.Context, input string) error {
			_, err := first.conn.Order(ctx, first.Owner, factory, intake, 1, input)
			return err
		}}
		for _, server := range servers {
			andon.servers, andon.addresses = append(andon.servers, server.Process), append(andon.addresses, server.Address)
		}
		bare, err := t.bareAudience(ctx)
		if err != nil {
			return nil, err
		}

		var contenders []measure.Contender
		for _, a := range []*audience{andon, bare} {
			contender, err := t.gather(ctx, a, tokens)
			if err != nil {
				return nil, err
			}
			contenders = append(contenders, contender)
		}
		series, err := t.compare(ctx, first, contenders...)
		if err != nil {
			return nil, err
		}
		memory := measure.Absolute("Memory for each subscriber", " KB", andon.kilobytesEach, measure.AtMost(35))
		memory.Beside = bare.name + ": " + measure.Absolute("", " KB", bare.kilobytesEach, measure.Target{}).Figure
		work := fmt.Sprintf("An event to %d subscribers", t.subscribers)
		if replicas > 1 {
			work += fmt.Sprintf(" on %d replicas", replicas)
		}
		return []measure.Line{measure.Ratio(work, measure.Latency(), series[0], series[1], measure.AtMost(1.5)), memory}, nil
	}
}

func (t *trial) deployReplicas(ctx context.Context, replicas int) ([]*deployment, error) {
	var args []string
	if replicas > 1 {
		url, err := t.StartRedis(ctx)
		if err != nil {
			return nil, err
		}
		args = []string{"--redis-url", url}
	}
	servers := make([]*deployment, replicas)
	var err error
	servers[0], err = t.deploy(ctx, args...)
	for i := 1; i < replicas && err == nil; i++ {
		servers[i], err = t.replica(ctx, servers[0], args...)
	}
	return servers, err
}

// audience is the subscribers of one contender, and the servers that they are connected to.
type audience struct {
	name      string
	servers   []*lab.Process
	addresses []string
	// publish causes an event about a card with this input.
	publish func(ctx context.Context, input string) error
	// kilobytesEach is how far the servers had grown after each turn, for each subscriber.
	kilobytesEach []float64
}

func (t *trial) bareAudience(ctx context.Context) (*audience, error) {
	process, conn, address, err := t.startPeer(ctx, lab.Server, "broadcast")
	return &audience{
		name: "bare gorilla", servers: []*lab.Process{process}, addresses: []string{address},
		publish: func(ctx context.Context, input string) error {
			_, err := conn.Send(ctx, http.MethodPost, "/publish", "", fmt.Appendf(nil,
				`{"type":"next","id":"1","payload":{"data":{"cardFeed":{"cursor":"feed_1","change":"OPENED",`+
					`"card":{"id":"card_%032d","title":"Item 0","status":"QUEUED","input":%s}}}}}`, 0, input))
			return err
		},
	}, err
}

// gather connects the subscribers. They have a process of their own, since both audiences
// together would need more files than one may open.
func (t *trial) gather(ctx context.Context, a *audience, tokens []string) (measure.Contender, error) {
	empty, err := a.resident()
	if err != nil {
		return measure.Contender{}, err
	}
	_, subscribers, _, err := t.startPeer(ctx, lab.Client, "subscribers", strconv.Itoa(t.subscribers), strings.Join(a.addresses, ","), strings.Join(tokens, ","))
	text, number := kilobyte(), 0
	return measure.Contender{Name: a.name, Turn: func(ctx context.Context) (measure.Sample, error) {
		sample, err := measure.Load(ctx, 1, measure.Times(eventsPerTurn), func(int) error {
			number++
			if err := a.publish(ctx, fmt.Sprintf(`{"number":%d,"text":%q}`, number, text)); err != nil {
				return err
			}
			_, err := subscribers.Send(ctx, http.MethodGet, "/await", "", nil)
			return err
		})
		if err != nil {
			return sample, err
		}
		full, err := a.resident()
		a.kilobytesEach = append(a.kilobytesEach, float64(full-empty)/1000/float64(t.subscribers))
		return sample, err
	}}, err
}

func (a *audience) resident() (total int, err error) {
	for _, server := range a.servers {
		bytes, err := server.Resident()
		if err != nil {
			return 0, err
		}
		total += bytes
	}
	return total, nil
}

func (t *trial) startPeer(ctx context.Context, kind, name string, args ...string) (*lab.Process, *api.Conn, string, error) {
	program, err := t.Build(ctx, name)
	if err != nil {
		return nil, nil, "", err
	}
	process, found, err := t.Start(ctx, kind, listening, exec.CommandContext(ctx, program, args...))
	if err != nil {
		return nil, nil, "", err
	}
	return process, t.connect(found[0], 1)[0], found[0], nil
}
