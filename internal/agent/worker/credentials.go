package worker

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/andon/andon/client"
)

// credentials are all that a run has had under this worker. The job adds to them, and its network reads them.
type credentials struct {
	mu  sync.Mutex
	all []string
	// added is closed when the next one comes.
	added chan struct{}
}

func (c *credentials) add(credential string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.added != nil {
		close(c.added)
	}
	c.all, c.added = append(c.all, credential), make(chan struct{})
}

func (c *credentials) latest() (credential string, replaced <-chan struct{}) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.all[len(c.all)-1], c.added
}

func (c *credentials) include(credential string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Contains(c.all, credential)
}

// renew is a [client.Renewer]. It does not read the program's file, which the program can change.
func (c *credentials) renew(ctx context.Context, stale string, wait time.Duration) (client.Lease, error) {
	for timeout := time.After(wait); ; {
		credential, replaced := c.latest()
		if credential != stale {
			return client.Lease{Credential: credential}, nil
		}
		select {
		case <-replaced:
		case <-timeout:
			return client.Lease{}, nil
		case <-ctx.Done():
			return client.Lease{}, ctx.Err()
		}
	}
}
