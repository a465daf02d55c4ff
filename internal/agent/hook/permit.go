package hook

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/andon/andon/client"
)

// withdrawTimeout fits in the margin before a host's time-out.
const withdrawTimeout = 2 * time.Second

// permit returns nil once the call has a claimed permit, which is kept for its receipt.
func (c *call) permit(ctx context.Context) error {
	return c.inTurn(ctx, func(shared *conversation) error {
		for {
			if shared.RunID == "" {
				if err := c.begin(ctx, shared); err != nil {
					return err
				}
			}
			attempt, err := c.propose(ctx, shared.Credential)
			switch code := client.CodeOf(err); {
			case code == client.CodeUnauthenticated || code == client.CodeRunNotActive:
			case err != nil:
				return err
			case attempt.Verdict == client.VerdictPermitted && attempt.Permit != nil && attempt.Permit.Claimed:
				return c.keep(ctx, client.Claim{PermitID: attempt.Permit.ID, Credential: shared.Credential})
			case attempt.Verdict == client.VerdictRejected:
				return &client.RejectedError{Reason: attempt.Reason}
			case attempt.Verdict == client.VerdictStopped && attempt.StopContext != nil:
				shared.HeardUntil = attempt.StopContext.CreatedAt
			default:
				return fmt.Errorf("%s did not answer like an Andon server", c.ServerURL)
			}
			used := shared.Credential
			waitErr := c.resume(ctx, shared)
			if stopped, ok := errors.AsType[*client.StoppedError](waitErr); ok && stopped.Abandoned() {
				shared.RunID = "" // The conversation lay idle, and goes on in a new run.
				continue
			} else if waitErr != nil {
				return waitErr
			}
			if err != nil && shared.Credential == used {
				return err // No pause was the cause: the lease has lapsed, or the order is paused.
			}
		}
	})
}

func (c *call) propose(ctx context.Context, credential string) (attempt client.Answer, err error) {
	where, err := json.Marshal(map[string]string{"cwd": c.event.Dir})
	if err != nil {
		return attempt, err
	}
	action := client.Action{Name: c.event.Tool, Arguments: json.RawMessage(c.event.Input)}
	options := client.ProposeOptions{Observation: &client.ObservationInput{Data: where}, Claim: true, IdempotencyKey: rand.Text()}
	err = c.persist(ctx, func() (err error) {
		attempt, err = c.api.WithToken(credential).Propose(ctx, action, options)
		return err
	})
	return attempt, err
}

// keep leaves a claim for the event after the call. If there will be no call, it says so at once.
func (c *call) keep(ctx context.Context, claim client.Claim) error {
	var err error
	if !c.event.ReviewOnly {
		name := fmt.Sprintf("%s-%020d.json", c.event.call(), time.Now().UnixNano())
		if err = save(filepath.Join(c.dir, name), claim); err == nil {
			return nil
		}
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), withdrawTimeout)
	defer cancel()
	_, unsent := c.api.WithToken(claim.Credential).SendReceipt(ctx, claim.PermitID, client.ReceiptInput{Status: client.ReceiptStatusFailed})
	return errors.Join(err, unsent)
}

// report sends the receipt of a call. It takes no turn, for a pause may be waiting on this very receipt.
func (c *call) report(ctx context.Context) error {
	entries, err := os.ReadDir(c.dir)
	if err != nil {
		return err
	}
	// Of calls that cannot be told apart, an earlier one may have been stopped by the host itself.
	prefix := c.event.call()
	for _, entry := range slices.Backward(entries) {
		if !strings.HasPrefix(entry.Name(), prefix) {
			continue
		}
		var claim client.Claim
		path := filepath.Join(c.dir, entry.Name())
		switch err := errors.Join(load(path, &claim), os.Remove(path)); {
		case err == nil:
			return c.api.Report(ctx, claim, c.event.receipt(c.Host))
		case !errors.Is(err, fs.ErrNotExist):
			return err
		}
	}
	return fmt.Errorf("no permit was claimed for this call of %.80q, so it has no receipt", c.event.Tool)
}
