package mcpgate

import (
	"cmp"
	"context"
	"log"
	"slices"
	"time"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/base/plaintext"
)

// patience is how long the gateway waits for a server that does not answer, before it denies a call.
const patience = 10 * time.Second

// run is the run that a gateway acts in: its worker's, or else its own.
type run struct {
	// executor is nil until the run has started.
	executor *client.Executor
	api      *client.Client
	config   client.ExecutorConfig
	// own is nil under a worker.
	own *client.RunStartInput
	// secrets must not reach the upstream server.
	secrets []string
	log     *log.Logger
}

func newRun(ctx context.Context, config Config, onPause func(client.StopContext)) (_ *run, err error) {
	r := &run{config: client.ExecutorConfig{OnPause: onPause, Patience: patience}, secrets: []string{config.Token}, log: config.Log}
	if config.CredentialFile != "" {
		r.config.RunID, r.config.Renew = config.RunID, client.CredentialFile(config.CredentialFile)
		lease, err := r.config.Renew(ctx, "", 0)
		if err != nil {
			return nil, err
		}
		r.config.Credential, r.secrets = lease.Credential, append(r.secrets, lease.Credential)
		r.api, err = client.New(config.ServerURL, "")
		return r, err
	}
	r.own = &config.Start
	if r.api, err = client.New(config.ServerURL, config.Token); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	return r, r.api.RequireWorker(ctx)
}

func (r *run) start(ctx context.Context, defaultTask string) error {
	if r.own != nil {
		r.own.Task, r.config.NewRun = cmp.Or(r.own.Task, defaultTask), r.startOwn
	}
	r.executor = r.api.Executor(r.config)
	_, err := r.executor.Start(ctx)
	return err
}

func (r *run) startOwn(ctx context.Context, key string) (client.StartedRun, error) {
	input := *r.own
	input.IdempotencyKey = key
	return r.api.StartRun(ctx, input)
}

func (r *run) id() string { return r.executor.RunID() }

// firstCatalog waits if the worker is about to replace the credential.
func (r *run) firstCatalog(ctx context.Context) (client.Catalog, error) {
	catalog, err := r.catalog(ctx)
	if client.CodeOf(err) != client.CodeUnauthenticated {
		return catalog, err
	}
	waiting, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if _, unended := r.executor.Wait(waiting); unended != nil {
		return nil, err
	}
	return r.catalog(ctx)
}

func (r *run) catalog(ctx context.Context) (client.Catalog, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	return r.executor.AsRun().Catalog(ctx, r.id())
}

// reachesOutside reports whether a claimed permit is for an outside effect, or cannot be shown not to be.
// The catalog cannot tell, since a rule may set the effect.
func (r *run) reachesOutside(ctx context.Context, claim client.Claim) bool {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), patience)
	defer cancel()
	state, err := r.api.WithToken(claim.Credential).Run(ctx, r.id())
	return err != nil || slices.ContainsFunc(state.UnresolvedDispatches, func(open client.Dispatch) bool { return open.ID == claim.PermitID })
}

// finish completes the gateway's own run, unless that waits for a person or has ended.
func (r *run) finish(ctx context.Context) {
	if r.own == nil {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	// A recovery that no call waited for has left the credential dead.
	lease, err := r.api.AttachRun(ctx, client.RunAttachInput{RunID: r.id()})
	if err == nil && lease.Credential == "" {
		r.log.Printf("%s stays paused: andon run show %[1]s", r.id())
	} else if err == nil {
		_, err = r.api.WithToken(lease.Credential).CompleteRun(ctx, client.RunCompleteInput{RunID: r.id()})
	}
	if err != nil {
		r.log.Printf("%s was not completed: %s", r.id(), plaintext.Line(err.Error()))
	}
}
