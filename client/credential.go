package client

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"
)

const (
	filePollInterval = 50 * time.Millisecond
	// maxFileWait is short because a file does not tell that its run has ended.
	maxFileWait = 2 * time.Second
)

// Renewer gets a run's credential in place of the stale one, which may be empty. If the run
// is paused it waits, for no longer than wait, and may then return a lease without a
// credential. It may leave out the lease's Run.
type Renewer func(ctx context.Context, stale string, wait time.Duration) (Lease, error)

// Attacher renews by attaching with the client's token, which must be that of the worker that
// holds the run. Workers that share a token pass the run's ClaimNumber, and others 0.
func (c *Client) Attacher(runID string, claimNumber int) Renewer {
	return func(ctx context.Context, _ string, wait time.Duration) (Lease, error) {
		return c.AttachRun(ctx, RunAttachInput{RunID: runID, WaitSeconds: int(wait.Seconds()), ClaimNumber: claimNumber})
	}
}

// CredentialFile renews by waiting for a file to change, as `andon worker` changes $ANDON_RUN_TOKEN_FILE.
func CredentialFile(path string) Renewer {
	return func(ctx context.Context, stale string, wait time.Duration) (Lease, error) {
		for giveUp := time.Now().Add(min(wait, maxFileWait)); ; {
			content, err := os.ReadFile(path)
			if err != nil {
				return Lease{}, fmt.Errorf("read the run's credential: %w", err)
			}
			if credential := strings.TrimSpace(string(content)); credential != "" && credential != stale {
				return Lease{Credential: credential}, nil
			}
			if !time.Now().Before(giveUp) {
				return Lease{}, nil
			}
			if err := sleep(ctx, filePollInterval); err != nil {
				return Lease{}, err
			}
		}
	}
}

// ErrNoWorker means that the program was not started by `andon worker`.
var ErrNoWorker = errors.New("ANDON_SERVER, ANDON_RUN_ID or ANDON_RUN_TOKEN_FILE is not set; start this program with `andon worker`")

// WorkerExecutor returns the executor of the run that `andon worker` started this program
// for, or [ErrNoWorker]. It fills in the config's RunID, Credential and Renew.
func WorkerExecutor(config ExecutorConfig, options ...Option) (*Executor, error) {
	server, runID, file := os.Getenv("ANDON_SERVER"), os.Getenv("ANDON_RUN_ID"), os.Getenv("ANDON_RUN_TOKEN_FILE")
	if server == "" || runID == "" || file == "" {
		return nil, ErrNoWorker
	}
	api, err := New(server, "", options...)
	if err != nil {
		return nil, err
	}
	config.RunID, config.Renew = runID, CredentialFile(file)
	lease, err := config.Renew(context.Background(), "", 0)
	if err != nil {
		return nil, err
	}
	config.Credential = lease.Credential
	return api.Executor(config), nil
}
