package gate

import (
	"context"
	"fmt"
	"slices"

	"github.com/andon/andon/ent"
	entpermit "github.com/andon/andon/ent/permit"
	"github.com/andon/andon/internal/domain"
	"github.com/andon/andon/internal/evidence"
	"github.com/andon/andon/internal/policy"
	"github.com/andon/andon/internal/store"
)

// history is the earlier claims that bear on an action. None of them has definitely failed.
type history struct {
	// unresolved is the same action, in this run or piece, with no definite receipt.
	unresolved *ent.Permit
	// repeats is the same outside effect, claimed by an earlier go at this work or at work that it covers,
	// or one that the agent may wrongly take to have failed.
	repeats *ent.Permit
	// keyHolder has the same once key, anywhere in the factory.
	keyHolder *ent.Permit
}

func onceDigest(key string) string {
	if key == "" {
		return ""
	}
	return evidence.DigestJSON(key)
}

func (s *step) history(ctx context.Context, actionDigest string, effect policy.Effect, once string) (past history, err error) {
	run := s.run
	standing := entpermit.And(entpermit.StatusEQ(domain.PermitClaimed), entpermit.OutcomeNEQ(domain.ReceiptFailed))
	if once != "" {
		past.keyHolder, err = s.tx.Permit.Query().Where(store.Set(entpermit.FieldOnceDigest), entpermit.OnceDigest(once), entpermit.Factory(run.Factory), standing).
			Order(ent.Asc(entpermit.FieldID)).First(ctx)
		if ent.MaskNotFound(err) != nil {
			return past, err
		}
	}
	// An agent that never saw a reconciled action succeed is apt to try it again after the retry.
	reconciled := slices.ContainsFunc(run.Messages, func(m domain.RunMessage) bool {
		return m.Kind == domain.RecoverReconcile && m.ActionDigest == actionDigest
	})
	// A run that stands alone has one go, and its row tells whether any of its claims is in doubt.
	mayRepeat := effect.Outside() && (run.PieceID != "" || run.Contradicted || reconciled)
	if !mayRepeat && run.Unresolved == 0 {
		return past, nil
	}
	sameWork := entpermit.RunID(run.ID)
	if run.PieceID != "" {
		sameWork = entpermit.And(store.Set(entpermit.FieldPieceID), entpermit.PieceIDIn(append(slices.Clone(run.Lineage), run.PieceID)...))
	}
	// A run that went back to its queue has a new worker, who cannot know what the last one did.
	earlierGo := entpermit.Or(entpermit.RunIDNEQ(run.ID), entpermit.ClaimNumberNEQ(run.ClaimNumber))
	query := s.tx.Permit.Query().Where(sameWork, entpermit.ActionDigest(actionDigest), standing).Order(ent.Asc(entpermit.FieldID))
	if !reconciled {
		query.Where(entpermit.Or(entpermit.Unresolved(true), entpermit.Disputed(true), earlierGo))
	}
	same, err := query.All(ctx)
	for _, permit := range same {
		if permit.Unresolved {
			past.unresolved = permit
		} else if effect.Outside() {
			past.repeats = permit
		}
	}
	return past, err
}

func describe(permit *ent.Permit) string { return fmt.Sprintf("%s of %s", permit.ID, permit.RunID) }
