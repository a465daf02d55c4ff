package worker

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/agent/worktree"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/base/plaintext"
)

// EnvBase holds the commit from which the piece's own change starts.
const EnvBase = "ANDON_BASE"

// handOverLimit ends a git that a program has set up to hang.
const handOverLimit = 10 * time.Minute

// openRepository also seals the worktrees that a killed worker left open.
func (w *worker) openRepository(ctx context.Context) (err error) {
	if w.worktrees, err = worktree.Open(ctx, w.Repository, w.Environ, w.Wall); err != nil {
		return err
	}
	w.worktrees.Recover(ctx, func(format string, args ...any) { Logf(w.Log, format, args...) })
	return nil
}

// enterWorkspace decides where the program starts, and tells the run's policy.
func (j *job) enterWorkspace(ctx context.Context) (err error) {
	if j.workspace, err = j.findWorkspace(ctx); err != nil || j.run.Policy == "" {
		return err
	}
	// An agent names its files by their real paths.
	if j.workspace, err = filepath.EvalSymlinks(j.workspace); err != nil {
		return err
	}
	for {
		lease, err := j.api.AttachRun(ctx, client.RunAttachInput{
			RunID: j.run.ID, ClaimNumber: j.run.ClaimNumber, Workspace: j.workspace, Contained: j.Wall.Contains(),
		})
		if lease.Credential != "" {
			j.setCredential(lease.Credential)
			j.run.Workspace, j.run.Contained = j.workspace, lease.Run.Contained
		}
		if !client.Temporary(err) || !j.awaitResend(ctx) {
			return err
		}
	}
}

// findWorkspace keeps the lease meanwhile, as a large checkout can outlast it.
func (j *job) findWorkspace(ctx context.Context) (string, error) {
	if j.worktrees == nil || j.run.Card == nil {
		return j.Dir, nil
	}
	ctx, cancel := context.WithCancel(ctx)
	var err error
	done := make(chan struct{})
	go func() {
		defer close(done)
		j.worktree, err = j.worktrees.Enter(ctx, j.run.Card.RootCard.ID, j.notef, pieces(j.dependencies)...)
	}()
	lost := j.keepLease(ctx, done)
	cancel()
	<-done
	if err := cmp.Or(lost, err); err != nil {
		return "", err
	}
	paths := j.worktree.Paths()
	j.paths.Read = append(j.paths.Read, paths.Read...)
	j.paths.Write = append(j.paths.Write, paths.Write...)
	j.paths.Hide = append(j.paths.Hide, paths.Hide...)
	j.paths.Substitute = paths.Substitute
	return j.worktree.Dir, nil
}

func pieces(dependencies []client.Dependency) []worktree.Dependency {
	all := make([]worktree.Dependency, len(dependencies))
	for i, d := range dependencies {
		all[i] = worktree.Dependency{Key: d.Key, Piece: d.CardID, LandedAs: d.LandedAs}
		if d.Commits != nil {
			all[i].Tip = d.Commits.Tip
		}
	}
	return all
}

// commitIfLast commits what a piece's last program leaves. That is part of what its stations passed, and
// only commits reach its dependents and land.
func (j *job) commitIfLast(ctx context.Context, route string) error {
	if j.worktree == nil {
		return nil
	}
	card := j.run.Card
	if isLast := route == "" && j.run.IsLast || route == "done" && card.ID == card.RootCard.ID; !isLast {
		return nil
	}
	return j.withLease(ctx, func(ctx context.Context) error {
		return j.worktree.CommitAll(ctx, j.secrets.Text(plaintext.Line(card.Title)))
	})
}

// commits are the piece's own change, or nil if the run had no worktree.
func (j *job) commits() *client.CommitsInput {
	if j.worktree == nil {
		return nil
	}
	return &client.CommitsInput{Base: j.worktree.Base(), Tip: j.worktree.Tip()}
}

// withBase sets ANDON_BASE in a worktree. Elsewhere it leaves out one that the worker inherited.
func (j *job) withBase(environ []string) []string {
	environ = slices.DeleteFunc(environ, func(variable string) bool { return strings.HasPrefix(variable, EnvBase+"=") })
	if j.worktree == nil {
		return environ
	}
	return append(environ, EnvBase+"="+j.worktree.Base())
}

// resultOf is the failure of a run that the worker could not carry out.
func resultOf(err error) Result {
	if conflict, ok := errors.AsType[*worktree.ConflictError](err); ok {
		return Result{Code: domain.CodeMergeConflict, Message: conflict.Error()}
	}
	return Result{Code: domain.CodeRuntimeError, Message: err.Error()}
}

// leaveWorktree hands over the program's commits, and fails the result if it cannot. It goes on
// when the lease is lost, and for a little while when the worker is shutting down.
func (j *job) leaveWorktree(working context.Context, result Result) Result {
	if j.worktree == nil {
		return result
	}
	ctx, cancel := withGrace(working)
	defer cancel()
	ctx, stop := context.WithTimeout(ctx, handOverLimit)
	defer stop()

	var err error
	done := make(chan struct{})
	go func() {
		defer close(done)
		err = j.worktree.Leave(ctx)
	}()
	_ = j.keepLease(ctx, done) // The report finds out if the lease was lost.
	if <-done; err == nil {
		return result
	}
	cause := j.secrets.Text(err.Error())
	j.notef("%s", cause)
	result.Code, result.Message = cmp.Or(result.Code, domain.CodeRuntimeError), strings.TrimSpace(cause+"\n"+result.Message)
	return result
}
