// Package redisrelay joins replicas through Redis.
//
// It exports no type that holds a Redis client: every package that could reach one would compile
// the client's hundreds of promoted methods again.
package redisrelay

import (
	"context"
	"crypto/rand"
	"crypto/x509"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync"

	"github.com/redis/go-redis/v9"

	"github.com/andon/andon/internal/storage/feed"
)

const (
	channel = "andon:bells"
	backlog = 4096
)

type relay struct {
	client   *redis.Client
	logger   *slog.Logger
	replica  string
	outgoing chan string
}

// New returns a relay through the Redis at url. It connects only once it runs.
func New(url string, logger *slog.Logger) (feed.Relay, error) {
	client, err := newRedis(url)
	if err != nil {
		return nil, err
	}
	return &relay{client: client, logger: logger, replica: rand.Text(), outgoing: make(chan string, backlog)}, nil
}

// Check says how to mend a Redis that a relay could not use.
func Check(ctx context.Context, url string) (err error) {
	client, err := newRedis(url)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, client.Close()) }()
	if err := client.Publish(ctx, channel, "").Err(); err != nil {
		if _, untrusted := errors.AsType[x509.UnknownAuthorityError](err); untrusted {
			return fmt.Errorf("%w; name its authority's certificate in the URL, as ssl_ca_certs=FILE", err)
		}
		return fmt.Errorf("%w; check that Redis is running, the URL's host and password, and that its user may publish", err)
	}
	return nil
}

func (r *relay) Send(key string) {
	select {
	case r.outgoing <- key:
	default: // Waiters poll.
	}
}

func (r *relay) Run(ctx context.Context, receive func(key string)) error {
	var sending sync.WaitGroup
	sending.Go(func() { r.publish(ctx) })
	defer sending.Wait()

	subscription := r.client.Subscribe(ctx, channel)
	messages := subscription.Channel()
	for {
		select {
		case message := <-messages:
			if from, key, _ := strings.Cut(message.Payload, " "); from != r.replica {
				receive(key)
			}
		case <-ctx.Done():
			return subscription.Close()
		}
	}
}

func (r *relay) publish(ctx context.Context) {
	healthy := true
	for {
		select {
		case key := <-r.outgoing:
			err := r.client.Publish(ctx, channel, r.replica+" "+key).Err()
			if err != nil && healthy && ctx.Err() == nil {
				r.logger.WarnContext(ctx, "Redis is unreachable; other replicas hear of changes up to a second late", "error", err)
			}
			healthy = err == nil
		case <-ctx.Done():
			return
		}
	}
}

func (r *relay) Close() error { return r.client.Close() }
