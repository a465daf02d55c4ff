package hook

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"github.com/andon/andon/client"
)

const lockPollInterval = 20 * time.Millisecond

// conversation is what the calls of one conversation share. Only the call whose turn it is has it.
type conversation struct {
	// Workspace is where the conversation started, if the host said so.
	Workspace string `json:"workspace"`
	RunID     string `json:"runId"`
	// Credential is the last that a call had. If it is out of date, there may be a message.
	Credential string `json:"credential"`
	// HeardUntil is when the messages begin that the agent has not been given.
	HeardUntil time.Time `json:"heardUntil"`

	path string
}

// inTurn waits until no other call of the conversation is proposing or waiting for a person.
// The conversation has no RunID if this is its first call.
func (c *call) inTurn(ctx context.Context, act func(*conversation) error) error {
	lock := flock.New(filepath.Join(c.dir, "turn.lock"))
	if _, err := lock.TryLockContext(ctx, lockPollInterval); err != nil {
		return err
	}
	defer func() { _ = lock.Close() }() // The process is about to end, which unlocks it too.

	shared := &conversation{path: filepath.Join(c.dir, "run.json")}
	if err := load(shared.path, shared); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return act(shared)
}

// settle notes where a conversation starts. Its first call may not tell: the agent can choose that one's folder.
func (c *call) settle(ctx context.Context) error {
	return c.inTurn(ctx, func(shared *conversation) error {
		shared.Workspace = cmp.Or(shared.Workspace, c.event.Dir)
		return save(shared.path, shared)
	})
}

// begin gives a conversation its run.
func (c *call) begin(ctx context.Context, shared *conversation) error {
	if c.underWorker() {
		lease, err := client.CredentialFile(c.CredentialFile)(ctx, "", 0)
		if err != nil {
			return err
		}
		shared.RunID, shared.Credential = c.RunID, lease.Credential
		return save(shared.path, shared)
	}
	workspace := cmp.Or(shared.Workspace, c.event.Dir)
	shared.Workspace = workspace
	start := client.RunStartInput{
		Factory: c.Factory, Policy: c.Policy, Workspace: workspace, IdempotencyKey: rand.Text(),
		Task: fmt.Sprintf("%s in %s, conversation %s", c.Host.Title, workspace, c.event.Session),
	}
	err := c.persist(ctx, func() (err error) {
		if err := c.api.RequireWorker(ctx); err != nil {
			return err
		}
		started, err := c.api.StartRun(ctx, start)
		shared.RunID, shared.Credential = started.ID, started.Credential
		return err
	})
	if err != nil {
		return err
	}
	return save(shared.path, shared)
}

// resume waits until the run goes on. What a person has said meanwhile is a [*client.MessageError].
func (c *call) resume(ctx context.Context, shared *conversation) error {
	messages, err := c.api.Executor(client.ExecutorConfig{
		RunID: shared.RunID, Credential: shared.Credential, Renew: c.renewer(shared), Patience: c.Patience,
		OnPause: func(stop client.StopContext) {
			c.Log.Printf("andon: %s waits for a person (%s); see `andon inbox`", shared.RunID, stop.ReasonCode)
		},
	}).Wait(ctx)
	messages = slices.DeleteFunc(messages, func(m client.RunMessage) bool { return m.CreatedAt.Before(shared.HeardUntil) })
	if err != nil || len(messages) == 0 {
		return err
	}
	shared.HeardUntil = messages[len(messages)-1].CreatedAt.Add(time.Nanosecond)
	return errors.Join(&client.MessageError{Messages: messages}, save(shared.path, shared))
}

// renewer gets the next credential, and keeps it for the calls that follow.
func (c *call) renewer(shared *conversation) client.Renewer {
	renew := c.api.Attacher(shared.RunID, 0)
	if c.underWorker() {
		renew = client.CredentialFile(c.CredentialFile)
	}
	return func(ctx context.Context, stale string, wait time.Duration) (client.Lease, error) {
		lease, err := renew(ctx, stale, wait)
		// The worker watches the run, and ends its program if the run does.
		for c.underWorker() && wait > 0 && err == nil && lease.Credential == "" {
			lease, err = renew(ctx, stale, wait)
		}
		if err != nil || lease.Credential == "" {
			return lease, err
		}
		shared.Credential = lease.Credential
		return lease, save(shared.path, shared)
	}
}

// finish completes the run of a conversation that stands alone. If the conversation is taken up
// again it gets a new one, unless this one cannot complete: a stop is not left behind that way.
func (c *call) finish(ctx context.Context) error {
	if c.underWorker() {
		return nil
	}
	return c.inTurn(ctx, func(shared *conversation) error {
		if shared.RunID != "" {
			if _, err := c.renewer(shared)(ctx, shared.Credential, 0); err != nil {
				return err
			}
			if _, err := c.api.WithToken(shared.Credential).CompleteRun(ctx, client.RunCompleteInput{RunID: shared.RunID}); err != nil {
				return fmt.Errorf("%s stays open: %w", shared.RunID, err)
			}
		}
		return os.RemoveAll(c.dir)
	})
}
