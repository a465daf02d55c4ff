package gate

import (
	"context"
	"strings"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/engine/access"
	"github.com/andon/andon/internal/engine/runs"
	"github.com/andon/andon/internal/storage/store"
	"github.com/andon/andon/recovery"
)

// State is all that an agent needs to know of its run's status and stop.
type State string

// The states.
const (
	// Running means that the agent may propose.
	Running State = "RUNNING"
	// Waiting means that the run is paused, and a person can resume it.
	Waiting State = "WAITING"
	// Over means that this agent can do nothing more in the run.
	Over State = "OVER"
)

// WaitRequest asks how a run stands, once it is no longer [Waiting].
type WaitRequest struct {
	RunID       string `json:"-"`
	WaitSeconds int    `json:"waitSeconds"`
	// Credential is the one that the run's holder has. Other processes may share it, so it is replaced only if it has ended.
	Credential string `json:"credential"`
	// ClaimNumber, if set, must be the run's: workers that share a token are told apart by it.
	ClaimNumber int `json:"claimNumber"`
	// MessagesRead is nil for an agent that is new to the run. What was said before it came was for another.
	MessagesRead *int `json:"messagesRead"`
	// Resumable is as in [Circumstances]. A decline is then told to the call that it was for, when that is proposed again.
	Resumable bool `json:"resumable"`
}

// Standing is the answer to a [WaitRequest].
type Standing struct {
	State  State
	Status domain.RunStatus
	Stop   *recovery.Context
	// Credential is set if a new one was issued.
	Credential string
	// Messages are those that the agent must be told before it proposes again.
	Messages     []domain.RunMessage
	MessagesRead *int
	// Tell is set if the call that waited must not go on, and says why to its model.
	Tell string
}

// Wait is a long poll for the end of a pause. The caller is the token that holds the run, or its credential.
func (s *Service) Wait(ctx context.Context, request WaitRequest) (standing Standing, err error) {
	wait, err := runs.Wait(request.WaitSeconds)
	if err != nil {
		return standing, err
	}
	if request.MessagesRead != nil && *request.MessagesRead < 0 {
		return standing, fault.New(fault.InvalidInput, "messagesRead must not be negative")
	}
	err = s.Work.Waiters.Await(ctx, request.RunID, wait, func() (bool, error) {
		err := s.Store.Update(ctx, func(ctx context.Context, tx *store.Tx) error {
			standing, err = request.look(ctx, tx)
			return err
		})
		if standing.State == Waiting {
			request.MessagesRead = standing.MessagesRead
		}
		return standing.State != Waiting, err
	})
	return standing, err
}

func (r WaitRequest) look(ctx context.Context, tx *store.Tx) (Standing, error) {
	caller, lock := access.From(ctx), runs.Lock
	if caller.RunID != "" {
		lock = runs.LockOwn
	}
	run, err := lock(ctx, tx, r.RunID)
	if err != nil {
		return Standing{}, err
	}
	standing := Standing{State: Over, Status: run.Status, MessagesRead: r.MessagesRead}
	if r.ClaimNumber != 0 && (r.ClaimNumber != run.ClaimNumber || run.Status == domain.RunQueued) {
		standing.Tell = tellEnd(leaseLost)
		return standing, nil
	}
	if run.HolderID != caller.TokenID {
		return Standing{}, fault.New(fault.Forbidden, "only the token that claimed or started the run can wait for it")
	}
	lapsed, err := runs.LeaseLapsed(ctx, tx, run)
	switch stop := recovery.ContextOf(run); {
	case err != nil:
		return Standing{}, err
	case lapsed, run.Status == domain.RunQueued:
		standing.Tell = tellEnd(leaseLost)
	case run.Status == domain.RunRunning:
		standing.State, standing.Messages, standing.MessagesRead = Running, r.unread(run), new(len(run.Messages))
		standing.Tell = tellMessages(standing.Messages)
		if caller.RunID == "" && !access.IsCredentialOf(run, r.Credential) {
			standing.Credential = runs.Reattach(tx, run)
		}
	case stop == nil:
		standing.Tell = tellEnd("The run is " + strings.ToLower(string(run.Status)) + ".")
	case run.Status == domain.RunPaused && stop.RecoveryAction != recovery.NewTask && stop.RecoveryAction != recovery.Inspect:
		standing.State, standing.Stop, standing.MessagesRead = Waiting, stop, new(run.EarlierMessages)
	default:
		standing.Stop, standing.Tell = stop, tellStop(stop)
	}
	return standing, nil
}

const leaseLost = "This worker no longer holds the run."

// unread picks the messages that ended the latest pause, unless the agent answers those by proposing again.
func (r WaitRequest) unread(run *ent.Run) []domain.RunMessage {
	if r.MessagesRead == nil {
		return nil
	}
	since := run.Messages[min(max(*r.MessagesRead, run.EarlierMessages), len(run.Messages)):]
	if len(since) == 0 {
		return nil
	}
	if last := since[len(since)-1].Kind; last == domain.RecoverApprove || last == domain.RecoverDecline && r.Resumable {
		return nil
	}
	// Reconciling ends no pause, so it belongs with what follows it.
	first := len(since) - 1
	for first > 0 && since[first-1].Kind == domain.RecoverReconcile {
		first--
	}
	return since[first:]
}
