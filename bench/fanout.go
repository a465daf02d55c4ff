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
	viewers           = 100
	eventsPerTurn     = 3
	unlikeSubscribers = 1000
	listening         = `listening on (\S+)\n`
)

// fanOut times an event from the request that causes it until the last subscriber has read it.
func fanOut(replicas int) measurement {
	return func(ctx context.Context, t *trial) ([]measure.Line, error) {
		servers, err := t.deployReplicas(ctx, replicas)
		if err != nil {
			return nil, err
		}
		andon, err := audienceOf(ctx, "Andon", servers...)
		if err != nil {
			return nil, err
		}
		bare, err := t.bareAudience(ctx, andon.tokens)
		if err != nil {
			return nil, err
		}
		series, err := t.compareAudiences(ctx, servers[0], t.subscribers, andon, bare)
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

// fanOutUnlike is [fanOut] for subscribers who each select other fields. Those that are alike have
// a server of their own, or they would be sent the others' events too.
func fanOutUnlike(ctx context.Context, t *trial) ([]measure.Line, error) {
	server, err := t.deploy(ctx)
	if err != nil {
		return nil, err
	}
	other, err := t.deploy(ctx)
	if err != nil {
		return nil, err
	}
	unlike, err := audienceOf(ctx, "Andon", server)
	if err != nil {
		return nil, err
	}
	unlike.differs = true
	alike, err := audienceOf(ctx, "all alike", other)
	if err != nil {
		return nil, err
	}
	bare, err := t.bareAudience(ctx, alike.tokens)
	if err != nil {
		return nil, err
	}
	series, err := t.compareAudiences(ctx, server, unlikeSubscribers, unlike, alike, bare)
	if err != nil {
		return nil, err
	}
	return []measure.Line{
		measure.Ratio(fmt.Sprintf("An event to %d subscribers whose queries differ", unlikeSubscribers), measure.Latency(), series[0], series[1], measure.Target{}),
		measure.Ratio("", measure.Latency(), series[0], series[2], measure.Target{}),
	}, nil
}

func (t *trial) compareAudiences(ctx context.Context, server *deployment, size int, audiences ...*audience) ([]measure.Series, error) {
	contenders := make([]measure.Contender, len(audiences))
	for i, a := range audiences {
		var err error
		if contenders[i], err = t.gather(ctx, a, size); err != nil {
			return nil, err
		}
	}
	return t.compare(ctx, server, contenders...)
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
	tokens    []string
	// differs gives each subscriber a query of its own.
	differs bool
	// publish causes an event about a card with this input.
	publish func(ctx context.Context, input string) error
	// kilobytesEach is how far the servers had grown after each turn, for each subscriber.
	kilobytesEach []float64
}

// audienceOf spreads subscribers over the replicas of one deployment.
func audienceOf(ctx context.Context, name string, servers ...*deployment) (_ *audience, err error) {
	first := servers[0]
	a := &audience{name: name, tokens: make([]string, viewers), publish: func(ctx context.Context, input string) error {
		_, err := first.conn.Order(ctx, first.Owner, factory, intake, 1, input)
		return err
	}}
	for i := range a.tokens {
		if a.tokens[i], err = first.conn.NewToken(ctx, first.Owner, "VIEWER"); err != nil {
			return nil, err
		}
	}
	for _, server := range servers {
		a.servers, a.addresses = append(a.servers, server.Process), append(a.addresses, server.Address)
	}
	return a, nil
}

func (t *trial) bareAudience(ctx context.Context, tokens []string) (*audience, error) {
	process, conn, address, err := t.startPeer(ctx, lab.Server, "broadcast")
	return &audience{
		name: "bare gorilla", servers: []*lab.Process{process}, addresses: []string{address}, tokens: tokens,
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
func (t *trial) gather(ctx context.Context, a *audience, size int) (measure.Contender, error) {
	empty, err := a.resident()
	if err != nil {
		return measure.Contender{}, err
	}
	_, subscribers, _, err := t.startPeer(ctx, lab.Client, "subscribers",
		strconv.Itoa(size), strings.Join(a.addresses, ","), strings.Join(a.tokens, ","), strconv.FormatBool(a.differs))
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
		a.kilobytesEach = append(a.kilobytesEach, float64(full-empty)/1000/float64(size))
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
