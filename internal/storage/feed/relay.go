package feed

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"
)

const (
	relayChannel = "andon:bells"
	relayBacklog = 4096
)

// Relay carries rings between replicas through Redis. Losing Redis costs latency and nothing else.
type Relay struct {
	bells    *Bells
	client   *redis.Client
	logger   *slog.Logger
	replica  string
	outgoing chan string
}

// NewRelay joins bells to the Redis at url. It connects only in [Relay.Run].
func NewRelay(bells *Bells, url string, logger *slog.Logger) (*Relay, error) {
	client, err := newRedis(url)
	if err != nil {
		return nil, err
	}
	bells.relay = &Relay{
		bells:    bells,
		client:   client,
		logger:   logger,
		replica:  rand.Text(),
		outgoing: make(chan string, relayBacklog),
	}
	return bells.relay, nil
}

// quietRedis keeps the library from writing to standard error. A relay reports an outage once, in our log.
var quietRedis = sync.OnceFunc(logging.Disable)

func newRedis(url string) (*redis.Client, error) {
	options, err := redis.ParseURL(url)
	if err != nil {
		// The parser's words may quote the password.
		return nil, errors.New("the Redis URL is not valid; write it as redis://:PASSWORD@HOST:PORT/DB")
	}
	quietRedis()
	return redis.NewClient(options), nil
}

// CheckRedis says how to mend a Redis that a relay could not use.
func CheckRedis(ctx context.Context, url string) (err error) {
	client, err := newRedis(url)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, client.Close()) }()
	if err := client.Publish(ctx, relayChannel, "").Err(); err != nil {
		return fmt.Errorf("%w; check that Redis is running, the URL's host and password, and that its user may publish", err)
	}
	return nil
}

func (r *Relay) send(bell string) {
	select {
	case r.outgoing <- bell:
	default: // Waiters poll.
	}
}

// Run relays until ctx ends, reconnecting as needed.
func (r *Relay) Run(ctx context.Context) error {
	var sending sync.WaitGroup
	sending.Go(func() { r.publish(ctx) })
	defer sending.Wait()

	subscription := r.client.Subscribe(ctx, relayChannel)
	messages := subscription.Channel()
	for {
		select {
		case message := <-messages:
			if from, bell, _ := strings.Cut(message.Payload, " "); from != r.replica {
				r.bells.wake(bell)
			}
		case <-ctx.Done():
			return subscription.Close()
		}
	}
}

func (r *Relay) publish(ctx context.Context) {
	healthy := true
	for {
		select {
		case bell := <-r.outgoing:
			err := r.client.Publish(ctx, relayChannel, r.replica+" "+bell).Err()
			if err != nil && healthy && ctx.Err() == nil {
				r.logger.WarnContext(ctx, "Redis is unreachable; other replicas hear of changes up to a second late", "error", err)
			}
			healthy = err == nil
		case <-ctx.Done():
			return
		}
	}
}

// Close ends the connections to Redis.
func (r *Relay) Close() error { return r.client.Close() }
