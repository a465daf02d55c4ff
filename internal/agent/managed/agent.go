// Package managed drives managed runs. It observes, has the server ask the model and the gate,
// carries out what is permitted, and sends the receipt. It holds no provider's key, and
// reaches the server only through the client.
package managed

import (
	"context"
	"log"
	"time"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/agent/browser"
	"github.com/andon/andon/internal/agent/upstream"
	"github.com/andon/andon/internal/agent/wall"
	"github.com/andon/andon/internal/agent/worker"
	"github.com/andon/andon/internal/base/secret"
)

// retryDelay is the wait before a request that only time can make succeed.
const retryDelay = time.Second

// Config says what an agent works with.
type Config struct {
	// API has a worker's token.
	API     *client.Client
	Factory string

	// Browser is the path of Chromium, or empty for no browser.
	Browser string
	// Servers are the commands or addresses of MCP servers. Environ is what they inherit, less Andon's variables and Secrets.
	Servers          [][]string
	Environ, Secrets []string
	// Wall, if set, is what the browser and the servers start inside.
	Wall *wall.Wall
	// Timeout is how long a page or a tool has to answer.
	Timeout time.Duration
	// WriteTimeout, if set, gives up sooner on a site that has been sent a write.
	WriteTimeout time.Duration
	// MaxSteps ends a run that goes round in circles under a policy with no budget.
	MaxSteps int

	// Log gets the agent's progress, and what its servers write to standard error.
	Log *log.Logger
}

// Task is work that belongs to no card.
type Task struct{ Policy, Text, Workspace string }

// Do carries out a task in a run of its own, and returns the run once it has completed.
// It waits through each pause that a person can lift. Any other stop is a [*client.StoppedError].
func Do(ctx context.Context, config Config, task Task) (client.Run, error) {
	if err := config.API.RequireWorker(ctx); err != nil {
		return client.Run{}, err
	}
	tools, err := openToolset(ctx, config)
	if err != nil {
		return client.Run{}, err
	}
	defer tools.close()
	started, err := config.API.Executor(client.ExecutorConfig{NewRun: func(ctx context.Context, key string) (client.StartedRun, error) {
		return config.API.StartRun(ctx, client.RunStartInput{Factory: config.Factory, Policy: task.Policy, Task: task.Text, Workspace: task.Workspace, IdempotencyKey: key})
	}}).Start(ctx)
	if err != nil {
		return client.Run{}, err
	}
	// The model is told the task with masks, and these let it use what they stand for.
	tools.remember(secret.In(task.Text, nil, nil))
	return newJob(config, tools, client.Run{ID: started.ID, Task: secret.NewLocal().Text(task.Text)}, started.Credential).work(ctx)
}

// Serve carries out a queue's runs, until it has drained or ctx ends. Each run has a browser and servers of its own.
func Serve(ctx context.Context, config Config, queue string, pace worker.Pace) error {
	if err := config.API.RequireWorker(ctx); err != nil {
		return err
	}
	if config.Browser != "" {
		// A run's browser starts with its first action, so one that cannot would fail card after card.
		if err := browser.Check(ctx, config.browserConfig()); err != nil {
			return err
		}
	}
	runs := &worker.Queue{API: config.API, Factory: config.Factory, Name: queue, Pace: pace, Log: config.Log}
	return runs.Serve(ctx, func(ctx context.Context, slot *worker.Slot) error { return config.serveOne(ctx, runs, slot) })
}

// serveOne claims a run only once its tools have started, so an agent that cannot work fails no card.
func (c Config) serveOne(ctx context.Context, runs *worker.Queue, slot *worker.Slot) error {
	tools, err := openToolset(ctx, c)
	if err != nil {
		return err
	}
	defer tools.close()
	lease, err := runs.ClaimRun(ctx)
	if err != nil {
		return err
	}
	job := newJob(c, tools, *lease.Run, lease.Credential)
	job.slot = slot
	if _, err := job.work(ctx); err != nil {
		worker.Logf(c.Log, "%v", err)
	}
	return nil
}

func (c Config) browserConfig() browser.Config {
	return browser.Config{
		Path: c.Browser, Wall: c.Wall, Withheld: upstream.CredentialVariables(c.Servers, c.Environ),
		Timeout: c.Timeout, WriteTimeout: c.WriteTimeout,
	}
}
