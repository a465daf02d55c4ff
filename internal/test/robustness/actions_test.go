package robustness

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/engine/gate"
	"github.com/andon/andon/internal/engine/runs"
)

// claim is a permit whose claim was acknowledged, and the truth about its action.
type claim struct {
	*ent.Permit
	ctx      context.Context
	happened bool
	// reported is the outcome that the server has acknowledged.
	reported domain.ReceiptStatus
}

// newAction draws from so few that the same one often comes up again.
func (w *world) newAction() gate.Action {
	name := pick(w.dice, "look", "post", "post", "post", "pay", "pay", "pay", "wire", "wire", "wreck", "unlisted")
	return gate.Action{Action: name, Arguments: json.RawMessage(fmt.Sprintf(`{"invoice": %d}`, w.IntN(8)))}
}

// attempt makes one attempt, and carries out its action if that gets a permit.
func (w *world) attempt(s *shift) error {
	if s.last == nil || (s.last.Action != "peek" && s.last.Action != "tip" && w.chance(0.4)) {
		s.last = new(w.newAction())
	}
	attempt, words := gate.Attempt{Claim: w.chance(0.6)}, &gate.Words{Message: "Well?"}
	if w.chance(0.2) {
		attempt.Observation = &runs.Observation{Text: w.now().String()}
	}
	managed := w.chance(0.2) && !w.thinking
	switch roll := w.IntN(30); roll {
	case 0:
		attempt.Clarification = words
	case 1:
		attempt.AuthorizationRequest = words
	case 2:
		attempt.Refusal = words
	default:
		attempt.Proposal = &gate.Proposal{Action: *s.last}
	}
	var answer gate.Answer
	ctx := s.ctx
	err := w.insist("attempt", func(key string) (err error) {
		if !managed {
			answer, err = w.Gate.Submit(ctx, attempt, key)
			return err
		}
		step, err := w.Gate.Step(ctx, gate.StepRequest{Observation: attempt.Observation, Claim: attempt.Claim}, key)
		answer = step.Answer
		return err
	})
	if err != nil || answer.Permit == nil {
		return err
	}
	action := gate.Action{Action: answer.Proposal.Action, Arguments: answer.Proposal.Arguments}
	if answer.Permit.Status == domain.PermitClaimed {
		w.act(ctx, answer.Permit, action)
	} else if !w.thinking && w.chance(0.3) {
		w.operate() // The permit may be void by the time that it is claimed.
	}
	// A confused executor claims again, and acts again if it is let.
	for range pick(w.dice, 1, 1, 2) {
		var permit *ent.Permit
		if w.insist("claim a permit", func(key string) (err error) {
			permit, err = w.Gate.Claim(ctx, answer.Permit.ID, action, key)
			return err
		}) == nil {
			w.act(ctx, permit, action)
		}
	}
	return nil
}

// act is the outside world.
func (w *world) act(ctx context.Context, permit *ent.Permit, action gate.Action) {
	w.requireInService("a permit")
	require.Nil(w.t, w.claimOf(permit.ID), "a permit was claimed twice")
	made := &claim{Permit: permit, ctx: ctx, happened: w.chance(0.6)}
	w.claims = append(w.claims, made)
	if made.happened && permit.OnceDigest != "" {
		var arguments struct{ Invoice int }
		require.NoError(w.t, json.Unmarshal(action.Arguments, &arguments))
		w.paid[arguments.Invoice]++
		require.Equal(w.t, 1, w.paid[arguments.Invoice], "payments of invoice %d", arguments.Invoice)
		w.reached["payments"]++
	}
	if w.chance(0.5) {
		w.sendReceipt(made)
	}
}

func (w *world) claimOf(permitID string) *claim {
	if i := slices.IndexFunc(w.claims, func(c *claim) bool { return c.ID == permitID }); i >= 0 {
		return w.claims[i]
	}
	return nil
}

// truthOf says what came of a permit. One whose claim was never acknowledged was never acted on.
func (w *world) truthOf(permitID string) domain.ReceiptStatus {
	if c := w.claimOf(permitID); c != nil && c.happened {
		return domain.ReceiptSucceeded
	}
	return domain.ReceiptFailed
}

// confirm has an executor or the bank say, perhaps late or again, what came of an action.
func (w *world) confirm() bool {
	owed := slices.DeleteFunc(slices.Clone(w.claims), func(c *claim) bool { return c.reported != "" && w.chance(0.97) })
	return withOne(w.dice, owed, func(c *claim) {
		if c.Service != "" && w.chance(0.6) {
			w.confirmAsBank(c.Permit)
		} else {
			w.sendReceipt(c)
		}
	})
}

// sendReceipt may not know, and may take a failure for a success. Nobody says that what happened did not.
func (w *world) sendReceipt(c *claim) {
	status := pick(w.dice, w.truthOf(c.ID), w.truthOf(c.ID), w.truthOf(c.ID), domain.ReceiptUnknown)
	if c.Service != "" && w.chance(0.2) {
		status = domain.ReceiptSucceeded
	}
	w.receive("receipt "+string(status), func() (*ent.Permit, error) { return w.Gate.Receive(c.ctx, c.ID, gate.Receipt{Status: status}) })
}

func (w *world) confirmAsBank(permit *ent.Permit) {
	receipt := gate.ServiceReceipt{ActionDigest: permit.ActionDigest, Status: w.truthOf(permit.ID), Reference: "TX"}
	w.receive("bank's receipt", func() (*ent.Permit, error) {
		return w.Gate.Confirm(w.as("bank", domain.RoleService), permit.ID, receipt)
	})
}

func (w *world) receive(what string, send func() (*ent.Permit, error)) {
	var permit *ent.Permit
	if w.try(what, func() (err error) {
		permit, err = send()
		return err
	}) == nil && w.claimOf(permit.ID) != nil {
		w.claimOf(permit.ID).reported = permit.Outcome
	}
}
