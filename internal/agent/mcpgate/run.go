package mcpgate

import (
	"cmp"
	"context"
	"errors"
	"log"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/base/plaintext"
)

// patience is how long the gateway bears a server that does not answer, before it denies a call.
const patience = 10 * time.Second

// run is the run that a gateway acts in: its worker's, or else its own.
type run struct {
	// executor is nil until the run has started. restarting is held while it is replaced.
	executor   atomic.Pointer[client.Executor]
	restarting sync.Mutex

	api    *client.Client
	config client.ExecutorConfig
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

func (r *run) start(ctx context.Context, defaultTask string) (err error) {
	if r.own != nil {
		r.own.Task = cmp.Or(r.own.Task, defaultTask)
		started, err := r.api.StartRun(ctx, *r.own)
		if err != nil {
			return err
		}
		r.config.RunID, r.config.Credential = started.ID, started.Credential
	}
	r.executor.Store(r.api.Executor(r.config))
	return nil
}

func (r *run) id() string { return r.executor.Load().RunID() }

// claim goes on in a new run if the host has been idle for so long that the gateway's own was given up.
func (r *run) claim(ctx context.Context, action client.Action) (client.Claim, error) {
	executor, proposal := r.executor.Load(), client.ProposalInput{Action: action}
	claim, err := executor.Claim(ctx, proposal)
	if stopped, ok := errors.AsType[*client.StoppedError](err); !ok || !stopped.Abandoned() {
		return claim, err
	}
	if err := r.restart(ctx, executor); err != nil {
		return claim, err
	}
	return r.executor.Load().Claim(ctx, proposal)
}

func (r *run) restart(ctx context.Context, ended *client.Executor) error {
	r.restarting.Lock()
	defer r.restarting.Unlock()
	if r.executor.Load() != ended {
		return nil // Another call was first.
	}
	return r.start(ctx, "")
}

// firstCatalog bears with a credential that the worker is about to replace.
func (r *run) firstCatalog(ctx context.Context) (client.Catalog, error) {
	catalog, err := r.catalog(ctx)
	if client.CodeOf(err) != client.CodeUnauthenticated {
		return catalog, err
	}
	waiting, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	if _, unended := r.executor.Load().Wait(waiting); unended != nil {
		return nil, err
	}
	return r.catalog(ctx)
}

func (r *run) catalog(ctx context.Context) (client.Catalog, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	return r.executor.Load().AsRun().Catalog(ctx, r.id())
}

// reachesOutside reports whether a claim is for an outside effect, or cannot be shown not to be.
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
