package hook

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/andon/andon/client"
)

const lockPollInterval = 20 * time.Millisecond

// conversation is what the calls of one conversation share. Only the call that holds its lock changes it.
type conversation struct {
	// Workspace is where the conversation started, if the host said so.
	Workspace string `json:"workspace"`
	// RunID is empty until the first tool call.
	RunID string `json:"runId"`
	// Credential is the last that a call had. If it is out of date, there may be a message.
	Credential   string `json:"credential"`
	MessagesRead int    `json:"messagesRead"`

	path string
}

// locked waits until no other call of the conversation is proposing or waiting for a person.
func (c *call) locked(ctx context.Context, act func(context.Context, *conversation) error) error {
	lock := flock.New(filepath.Join(c.dir, "turn.lock"))
	if _, err := lock.TryLockContext(ctx, lockPollInterval); err != nil {
		return err
	}
	defer func() { _ = lock.Close() }() // The process is about to end, which unlocks it too.

	shared, err := c.loadConversation()
	if err != nil {
		return err
	}
	return act(ctx, shared)
}

func (c *call) loadConversation() (*conversation, error) {
	shared := &conversation{path: filepath.Join(c.dir, "run.json")}
	if err := load(shared.path, shared); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return shared, nil
}

// saveWorkspace notes where a conversation starts. Its first call may not tell: the agent can choose that one's folder.
func (c *call) saveWorkspace(_ context.Context, shared *conversation) error {
	shared.Workspace = cmp.Or(shared.Workspace, c.event.Dir)
	return save(shared.path, shared)
}

// executor goes on from the conversation's last call, and keeps shared up to date for the next.
func (c *call) executor(ctx context.Context, shared *conversation) (*client.Executor, error) {
	config := client.ExecutorConfig{
		Renew: c.renewer(shared), MessagesRead: &shared.MessagesRead, Patience: c.Patience, TakeBackTimeout: c.takeBackTimeout(),
		OnPause: func(stop client.StopContext) {
			// A paused run gives out no credential, so the calls that follow need this one if the wait is cut short.
			if err := save(shared.path, shared); err != nil {
				c.Log.Printf("andon: %v", err)
			}
			c.Log.Printf("andon: %s waits for a person (%s); see `andon inbox`", shared.RunID, stop.ReasonCode)
		},
	}
	if !c.underWorker() {
		config.NewRun = func(ctx context.Context, key string) (client.StartedRun, error) { return c.startRun(ctx, shared, key) }
	} else if shared.RunID == "" {
		if _, err := config.Renew(ctx, "", 0); err != nil {
			return nil, err
		}
		shared.RunID = c.RunID
	}
	config.RunID, config.Credential = shared.RunID, shared.Credential
	return c.api.Executor(config), nil
}

// startRun saves the run at once, so that a hook which is killed during a pause does not leave the pause behind.
func (c *call) startRun(ctx context.Context, shared *conversation, key string) (client.StartedRun, error) {
	if err := c.api.RequireWorker(ctx); err != nil {
		return client.StartedRun{}, c.BlameToken(err)
	}
	workspace := cmp.Or(shared.Workspace, c.event.Dir)
	started, err := c.api.StartRun(ctx, client.RunStartInput{
		Factory: c.Factory, Policy: c.Policy, Workspace: workspace, IdempotencyKey: key,
		Task: fmt.Sprintf("%s in %s, conversation %s", c.Host.Title, workspace, c.event.Session),
	})
	if err != nil {
		return started, c.BlameToken(err)
	}
	*shared = conversation{Workspace: workspace, RunID: started.ID, Credential: started.Credential, path: shared.path}
	return started, save(shared.path, shared)
}

func (c *call) renewer(shared *conversation) client.Renewer {
	return func(ctx context.Context, stale string, wait time.Duration) (client.Lease, error) {
		renew := c.api.Attacher(shared.RunID, 0)
		if c.underWorker() {
			renew = client.CredentialFile(c.CredentialFile)
		}
		lease, err := renew(ctx, stale, wait)
		shared.Credential = cmp.Or(lease.Credential, shared.Credential)
		return lease, c.BlameToken(err)
	}
}

// finish completes the run of a conversation that stands alone, and withdraws its request. If the conversation
// is taken up again it gets a new run, unless this one cannot complete: a stop is not left behind that way.
// It does so without the lock, for a call may still be waiting on that request.
func (c *call) finish(ctx context.Context) error {
	if c.underWorker() {
		return nil
	}
	shared, err := c.loadConversation()
	if err != nil {
		return err
	}
	if shared.RunID != "" {
		if _, err := c.renewer(shared)(ctx, shared.Credential, 0); err != nil {
			return err
		}
		if _, err := c.api.WithToken(shared.Credential).CompleteRun(ctx, client.RunCompleteInput{RunID: shared.RunID, Withdraw: true}); err != nil {
			return fmt.Errorf("%s stays open: %w", shared.RunID, err)
		}
	}
	// A call that was waiting now gives up, and would write to the folder as it does. One that hangs is not waited for.
	_ = c.locked(ctx, func(context.Context, *conversation) error { return nil })
	return os.RemoveAll(c.dir)
}
