package runs

import (
	"cmp"
	"context"
	"time"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/engine/access"
	"github.com/andon/andon/internal/storage/feed"
	"github.com/andon/andon/internal/storage/store"
)

// maxWait keeps a long poll within what proxies allow.
const maxWait = time.Minute

// Lease is a run and the credential to act in it. Either may be absent when a wait runs out.
type Lease struct {
	Run        *ent.Run
	Credential string
}

// Messages lists what people have told the run since it last stopped.
func (l Lease) Messages() []domain.RunMessage {
	return append([]domain.RunMessage{}, l.Run.Messages[l.Run.EarlierMessages:]...)
}

// Wait turns a caller's waitSeconds into the length of a long poll.
func Wait(seconds int) (time.Duration, error) {
	if seconds < 0 {
		return 0, fault.New(fault.InvalidInput, "waitSeconds must not be negative")
	}
	return time.Duration(min(seconds, int(maxWait.Seconds()))) * time.Second, nil
}

// Service is what a run's holder can do whatever its run is for.
type Service struct {
	Store   *store.Store
	Waiters *feed.Waiters
}

// AttachRequest asks for a new credential.
type AttachRequest struct {
	RunID       string `json:"-"`
	WaitSeconds int    `json:"waitSeconds"`
	// ClaimNumber, if set, must be the run's: workers that share a token are told apart by it.
	ClaimNumber int `json:"claimNumber"`
	// Workspace, if set, is where the holder has a card's run work. Only the holder's own token
	// can say so, which keeps an agent from moving the bounds that its rules draw.
	Workspace string `json:"workspace"`
	// Contained is the holder's word, likewise, that the run's program cannot leave its workspace.
	Contained bool `json:"contained"`
}

// Attach gives the holder of a run a credential that replaces the last, waiting out a pause if asked.
func (s *Service) Attach(ctx context.Context, request AttachRequest) (lease Lease, err error) {
	wait, err := Wait(request.WaitSeconds)
	if err != nil {
		return lease, err
	}
	err = s.Waiters.Await(ctx, request.RunID, wait, func() (bool, error) {
		err := s.Store.Update(ctx, func(ctx context.Context, tx *store.Tx) error {
			if lease, err = Reissue(ctx, tx, request.RunID, request.ClaimNumber); err != nil {
				return err
			}
			return cmp.Or(setWorkspace(lease.Run, request.Workspace), setContained(tx, lease.Run, request.Contained))
		})
		return lease.Credential != "", err
	})
	return lease, err
}

func setWorkspace(run *ent.Run, workspace string) error {
	switch {
	case workspace == "" || workspace == run.Workspace:
	case run.CardID == "":
		return fault.New(fault.Conflict, "a run with no card keeps the workspace that it started in; start another")
	default:
		run.Workspace = workspace
	}
	return nil
}

// setContained refuses a run with no card, whose agent has the holder's token and so could say it of itself.
func setContained(tx *store.Tx, run *ent.Run, contained bool) error {
	switch {
	case !contained || run.Contained:
	case run.CardID == "":
		return fault.New(fault.Conflict, "only a card's run can be contained, by the worker that claimed it")
	default:
		run.Contained = true
		tx.Record(run.ID, "run.contained", nil)
	}
	return nil
}

// Reissue is one try at attaching, within a transaction. A paused run gets no credential.
func Reissue(ctx context.Context, tx *store.Tx, runID string, claimNumber int) (Lease, error) {
	run, err := Lock(ctx, tx, runID)
	switch {
	case err != nil:
		return Lease{}, err
	case run.HolderID != access.From(ctx).TokenID:
		return Lease{}, fault.New(fault.Forbidden, "only the token that claimed or started the run can attach to it")
	case claimNumber != 0 && claimNumber != run.ClaimNumber:
		return Lease{}, fault.New(fault.RunNotActive, "another worker has claimed the run since; stop working on it")
	case run.Status == domain.RunPaused:
		return Lease{Run: run}, nil
	}
	if err := RequireRunning(ctx, tx, run); err != nil {
		return Lease{}, err
	}
	return Lease{Run: run, Credential: Reattach(tx, run)}, nil
}

// Reattach gives the holder of a locked, running run its next credential.
func Reattach(tx *store.Tx, run *ent.Run) (credential string) {
	noteRequest(run, tx.Now)
	tx.Record(run.ID, "run.attached", nil)
	return IssueCredential(tx, run)
}
