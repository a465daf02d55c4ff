package gate

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/andon/andon/ent"
	entpermit "github.com/andon/andon/ent/permit"
	"github.com/andon/andon/ent/predicate"
	entreceipt "github.com/andon/andon/ent/receipt"
	entrun "github.com/andon/andon/ent/run"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/engine/runs"
	"github.com/andon/andon/internal/spec/policy"
	"github.com/andon/andon/internal/storage/evidence"
	"github.com/andon/andon/internal/storage/store"
)

// history is the earlier claims that bear on an action. None of them has definitely failed.
type history struct {
	// unresolved is the same action with no definite receipt, in this work or by this agent.
	unresolved *ent.Permit
	// repeated is the same outside effect, oldest first: those that an earlier go at this work, or at
	// work that it covers, has claimed, and those that the agent may wrongly take to have failed.
	repeated []*ent.Permit
	// success is the receipt of the last of those. It is nil if that needed none.
	success *ent.Receipt
	// keyHolder has the same once key, anywhere in the factory.
	keyHolder *ent.Permit
}

// repeatsID names the latest claim that the action would repeat, or is "".
func (h history) repeatsID() string {
	if len(h.repeated) == 0 {
		return ""
	}
	return h.repeated[len(h.repeated)-1].ID
}

func onceDigest(key string) string {
	if key == "" {
		return ""
	}
	return evidence.DigestJSON(key)
}

var notFailed = entpermit.And(entpermit.StatusEQ(domain.PermitClaimed), entpermit.OutcomeNEQ(domain.ReceiptFailed))

func (a *lockedAttempt) history(ctx context.Context, actionDigest string, effect policy.Effect, once string) (past history, err error) {
	if once != "" {
		past.keyHolder, err = a.tx.Permit.Query().Where(store.NotEmpty(entpermit.FieldOnceDigest), entpermit.OnceDigest(once), entpermit.Factory(a.run.Factory), notFailed).
			Order(ent.Asc(entpermit.FieldID)).First(ctx)
		if ent.MaskNotFound(err) != nil {
			return past, err
		}
	}
	if !effect.Outside() && a.run.Unresolved == 0 {
		return past, nil
	}
	unreported, err := a.unreported(ctx, actionDigest)
	if err != nil {
		return past, err
	}
	earlier, err := a.earlierGoes(ctx, actionDigest)
	same := slices.Concat(unreported, earlier)
	slices.SortFunc(same, func(a, b *ent.Permit) int { return strings.Compare(a.ID, b.ID) })
	for _, permit := range same {
		ownWork := permit.RunID == a.run.ID || slices.Contains(earlier, permit)
		switch {
		case past.keyHolder != nil && !ownWork: // The key refuses it already.
		case permit.Unresolved:
			past.unresolved = permit
		case effect.Outside():
			past.repeated = append(past.repeated, permit)
		}
	}
	if id := past.repeatsID(); id != "" && err == nil {
		past.success, err = a.tx.Receipt.Query().Where(entreceipt.PermitID(id), entreceipt.StatusEQ(domain.ReceiptSucceeded)).
			Order(ent.Desc(entreceipt.FieldID)).First(ctx)
	}
	return past, ent.MaskNotFound(err)
}

// earlierGoes lists the claims of an action by the runs that had this piece of work before, or work that it covers.
func (a *lockedAttempt) earlierGoes(ctx context.Context, actionDigest string) ([]*ent.Permit, error) {
	run := a.run
	if run.PieceID == "" {
		return nil, nil
	}
	// A run that went back to its queue has a new worker, who cannot know what the last one did.
	earlierGo := entpermit.Or(entpermit.RunIDNEQ(run.ID), entpermit.ClaimNumberNEQ(run.ClaimNumber))
	return store.All(ctx, a.tx, a.tx.Permit.Query().Where(
		store.NotEmpty(entpermit.FieldPieceID), entpermit.PieceIDIn(append(slices.Clone(run.Lineage), run.PieceID)...),
		entpermit.ActionDigest(actionDigest), notFailed, earlierGo))
}

// unreported lists this agent's claims of an action that may have happened, though it has not said
// that they did. It is apt to try those again, in the same run or after a restart.
func (a *lockedAttempt) unreported(ctx context.Context, actionDigest string) ([]*ent.Permit, error) {
	query := a.tx.Permit.Query().Where(
		entpermit.Unreported(true), entpermit.ActionDigest(actionDigest), entpermit.Factory(a.run.Factory), entpermit.ClaimantName(a.agentName()))
	if a.run.PieceID != "" {
		// One token serves a fleet, whose cards do like things at the same time. Leases show when one is in doubt.
		query.Where(entpermit.Not(entpermit.And(entpermit.RunIDNEQ(a.run.ID), entpermit.PieceIDNEQ(""), a.underWay())))
	}
	// There is seldom one, and asking for whole rows costs more than finding none.
	ids, err := query.IDs(ctx)
	if len(ids) == 0 {
		return nil, err
	}
	return store.All(ctx, a.tx, a.tx.Permit.Query().Where(entpermit.IDIn(ids...)))
}

// underWay matches the claims whose receipts are still expected. An optional one has no deadline of its own.
func (a *lockedAttempt) underWay() predicate.Permit {
	optional := entpermit.And(entpermit.Unresolved(false), entpermit.OutcomeEQ(""), entpermit.HasRunWith(entrun.EndedAtIsNil()),
		entpermit.ClaimedAtGT(a.tx.Now.Add(-a.policies.receiptWithin())))
	return entpermit.And(entpermit.ExecutorSaysNEQ(domain.ReceiptUnknown), entpermit.Or(entpermit.DueAtNotNil(), optional))
}

// agentName is that of the token which holds the run, and outlasts a token. Locking a run loads that token.
func (a *lockedAttempt) agentName() string {
	for _, token := range store.Loaded[*ent.Token](a.tx) {
		if token.ID == a.run.HolderID {
			return token.Name
		}
	}
	return a.run.HolderID // The local owner has no row.
}

// acknowledge notes that a person has let the action be repeated, so that its earlier claims hold no further run.
// It reports whether one of them held the action until now, as one that never got its optional receipt does.
func (h history) acknowledge() (wasHeld bool) {
	for _, permit := range h.repeated {
		wasHeld = wasHeld || permit.HoldsAction
		permit.Unreported, permit.HoldsAction = permit.Unreported && permit.Disputed, false
	}
	return wasHeld
}

// confirmation says who confirmed that the repeated action has happened, and when.
func (h history) confirmation() string {
	permit := h.repeated[len(h.repeated)-1]
	if permit.Unreported && permit.Outcome == "" {
		return "This may already have been done: the agent has not said what came of it (" + describe(permit) + ")."
	}
	if h.success == nil {
		return "An earlier go at this work may already have done this (" + describe(permit) + ")."
	}
	said := fmt.Sprintf("%s confirmed at %s that this has already been done (%s)", runs.AuthorOf(h.success), h.success.CreatedAt.UTC().Format(time.RFC3339), describe(permit))
	if permit.Disputed {
		said += ", though another receipt contradicts that"
	}
	return said + "."
}

// errUnresolved refuses an action whose earlier claim is unresolved.
func errUnresolved(earlier *ent.Permit) error {
	when := ""
	if earlier.DueAt != nil {
		when = ", who is asked at " + earlier.DueAt.UTC().Format(time.RFC3339) + ","
	}
	return fault.New(fault.UnresolvedDispatch,
		"the same action may already have happened (%s); do not repeat it until that has a receipt, or a person%s has reconciled it", describe(earlier), when)
}

func describe(permit *ent.Permit) string { return fmt.Sprintf("%s of %s", permit.ID, permit.RunID) }
