package main

import (
	"context"
	"crypto/rand"
	_ "embed"
	"strings"

	"github.com/andon/andon/bench/internal/api"
	"github.com/andon/andon/bench/internal/lab"
	"github.com/andon/andon/client"
)

//go:embed factory.yaml
var definition string

// Names in the definition.
const (
	factory = "bench"
	intake  = "line/work"
	queue   = "work"
	policy  = "records"
)

// deployment is a server with the benchmark's factory.
type deployment struct {
	*lab.Andon
	database *lab.Database
	// worker is a worker's token.
	worker string
	// conn is for setting up and checking, from the trial's own goroutine.
	conn *api.Conn
	// client is the one that ships, with the worker's token.
	client *client.Client
}

// deploy starts a server on a new database.
func (t *trial) deploy(ctx context.Context, args ...string) (*deployment, error) {
	database, err := t.NewDatabase(ctx, t.store)
	if err != nil {
		return nil, err
	}
	d, err := t.replica(ctx, &deployment{Andon: &lab.Andon{Owner: rand.Text() + rand.Text()}, database: database}, args...)
	if err != nil {
		return nil, err
	}
	if err := d.conn.Apply(ctx, d.Owner, definition); err != nil {
		return nil, err
	}
	if d.worker, err = d.conn.NewToken(ctx, d.Owner, "WORKER"); err != nil {
		return nil, err
	}
	d.client, err = client.New("http://"+d.Address, d.worker)
	return d, err
}

// replica starts another server on a deployment's database.
func (t *trial) replica(ctx context.Context, of *deployment, args ...string) (*deployment, error) {
	server, err := t.StartAndon(ctx, of.database, of.Owner, args...)
	if err != nil {
		return nil, err
	}
	d := &deployment{Andon: server, database: of.database, worker: of.worker}
	d.conn = t.connect(d.Address, 1)[0]
	return d, nil
}

// connect returns connections that last as long as the trial.
func (t *trial) connect(address string, n int) []*api.Conn {
	conns := api.Conns(address, n)
	t.Defer(func() error {
		for _, conn := range conns {
			conn.Close()
		}
		return nil
	})
	return conns
}

// kilobyte returns text that is random, so that no store can compress it away.
func kilobyte() string {
	var text strings.Builder
	for text.Len() < 1024 {
		text.WriteString(rand.Text())
	}
	return text.String()[:1024]
}

// payload returns a JSON object with a kilobyte under "text".
func payload() string { return `{"text":"` + kilobyte() + `"}` }
