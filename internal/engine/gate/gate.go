// Package gate takes agents' attempts, and answers each with a verdict.
//
// An action needs a single-use permit, and then a receipt. A claim is taken to mean that the
// action may have happened, until a definite receipt says otherwise.
//
// A proposal goes this way:
//
//  1. attempt.go locks the run, records the attempt and counts its step.
//  2. decide.go has the run's policies (policies.go) judge it, and loads what has been done before (history.go, loop.go, terms.go).
//  3. table.go says what follows from those facts, with no I/O.
//  4. permit.go issues the permit, and claims it.
//
// Where the table asks for a guardian, question.go waits for the model between two transactions. An agent
// whose run has paused waits in wait.go, and tell.go has what its model is told of a call that got no permit.
package gate

import (
	"context"
	"sync"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/engine/access"
	"github.com/andon/andon/internal/engine/factory"
	"github.com/andon/andon/internal/engine/inference"
	"github.com/andon/andon/internal/engine/restore"
	"github.com/andon/andon/internal/engine/runs"
	"github.com/andon/andon/internal/engine/work"
	"github.com/andon/andon/internal/storage/store"
)

// Service is what an outside agent talks to.
type Service struct {
	Store     *store.Store
	Factories *factory.Registry
	Restore   *restore.Guard
	Inference *inference.Service
	Work      *work.Service

	// underWay has a channel for the idempotency key of each attempt that this replica is answering.
	underWay sync.Map
}

// StartRequest describes a run that stands alone in a factory.
type StartRequest struct {
	Factory   string `json:"factory"`
	Policy    string `json:"policy"`
	Task      string `json:"task"`
	Workspace string `json:"workspace"`
}

// Start begins a run with no card. It has no lease, and lasts until its agent ends it or is silent for the policy's abandonAfter.
func (s *Service) Start(ctx context.Context, request StartRequest, idempotencyKey string) (lease runs.Lease, err error) {
	if request.Factory == "" || request.Policy == "" || domain.Blank(request.Task) {
		return lease, fault.New(fault.InvalidInput, "a run needs a factory, a policy and a task")
	}
	key := access.NewIdempotencyKey(ctx, "runStart", idempotencyKey, request)
	ofAgent := access.NewAgentKey(ctx, "runStart/"+request.Factory, idempotencyKey)
	request.Task = s.Store.Secrets.Text(request.Task)
	err = s.Store.Update(ctx, func(ctx context.Context, tx *store.Tx) error {
		begun, err := ofAgent.Recall(ctx, tx)
		if err != nil {
			return err
		}
		earlier, err := key.Recall(ctx, tx)
		switch {
		case begun != "" && earlier == "" && (err == nil || fault.Is(err, fault.Conflict)):
			return fault.New(fault.Conflict, "this key began %s, with another token, policy or task; go on with those. "+
				"A new key starts afresh, and would repeat what that run has done, so look at the run first", begun)
		case err != nil:
			return err
		case earlier != "":
			lease, err = runs.Reissue(ctx, tx, earlier, 0)
			return err
		}
		if lease, err = s.start(ctx, tx, request); err == nil {
			key.Remember(tx, lease.Run.ID)
			ofAgent.Remember(tx, lease.Run.ID)
		}
		return err
	})
	return lease, err
}

func (s *Service) start(ctx context.Context, tx *store.Tx, request StartRequest) (runs.Lease, error) {
	if err := s.Restore.Check(); err != nil {
		return runs.Lease{}, err
	}
	if err := tx.ShareFactory(ctx, request.Factory); err != nil {
		return runs.Lease{}, err
	}
	current, err := s.Factories.Get(ctx, tx.Client, request.Factory)
	if err != nil {
		return runs.Lease{}, err
	}
	if err := current.RequirePolicy(request.Policy); err != nil {
		return runs.Lease{}, err
	}
	if current.Paused {
		return runs.Lease{}, fault.New(fault.Conflict, "%s is paused; start the run once it has been resumed", current.Name)
	}
	run := &ent.Run{
		ID: domain.RunID.New(), Factory: current.Name, Kind: domain.WorkerRun, Task: request.Task, Policy: request.Policy,
		Workspace: request.Workspace, DefinitionVersion: current.Version, HolderID: access.From(ctx).TokenID, StarterID: access.From(ctx).UserID,
		ClaimNumber: 1, AvailableAt: tx.Now, CreatedAt: tx.Now,
	}
	tx.Add(run)
	runs.Start(tx, run)
	run.ReviewAt = new(tx.Now.Add(current.Definition.Policies[run.Policy].AbandonAfter))
	return runs.Lease{Run: run, Credential: runs.IssueCredential(tx, run)}, nil
}
