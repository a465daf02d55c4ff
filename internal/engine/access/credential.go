package access

import (
	"cmp"
	"context"
	"time"

	"entgo.io/ent/dialect/sql"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/ent/permit"
	"github.com/andon/andon/ent/run"
	"github.com/andon/andon/ent/token"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/storage/store"
)

// recentCredentials is how many run credentials a replica remembers having accepted.
const recentCredentials = 4096

func (t *Tokens) authenticateRun(ctx context.Context, runID, hash string) (Caller, error) {
	row, err := t.db.Lookup.Run.Query().Where(run.ID(runID), run.CredentialHash(hash), t.holderStands).
		Select(run.FieldFactory, run.FieldOrderID, run.FieldPieceID, run.FieldHolderID).Only(ctx)
	if ent.IsNotFound(err) {
		return Caller{}, errCredentialReplaced()
	} else if err != nil {
		return Caller{}, err
	}
	return Caller{TokenID: row.HolderID, Name: runID, Factories: []string{row.Factory}, RunID: runID, Located: row, hash: hash, checkedAt: t.db.Now()}, nil
}

// holderStands leaves out the runs whose holder's token has been revoked or has expired.
func (t *Tokens) holderStands(runs *sql.Selector) {
	tokens := sql.Table(token.Table)
	ended := sql.Or(sql.NotNull(tokens.C(token.FieldRevokedAt)), sql.LTE(tokens.C(token.FieldExpiresAt), t.db.Now()))
	runs.Where(sql.NotExists(sql.Select(tokens.C(token.FieldID)).From(tokens).
		Where(sql.And(sql.ColumnsEQ(tokens.C(token.FieldID), runs.C(run.FieldHolderID)), ended))))
}

// Recognize is [Tokens.Authenticate] with no query for a run credential that it has accepted before.
// That credential may have ended since, so use this only for an operation that passes
// [Caller.RequireCurrent] before it changes or shows anything.
func (t *Tokens) Recognize(ctx context.Context, secret string) (Caller, error) {
	if caller, ok := t.accepted.Get(hashOf(secret)); ok {
		return caller, nil
	}
	caller, err := t.Authenticate(ctx, secret)
	if err == nil && caller.RunID != "" {
		caller.checkedAt = time.Time{} // The operation checks it.
		t.accepted.Add(caller.hash, caller)
	}
	return caller, err
}

// RecognizeClaimant is [Tokens.Recognize] for sending a receipt, and for nothing else: it
// also knows a credential that has been replaced, if that ever claimed a permit.
func (t *Tokens) RecognizeClaimant(ctx context.Context, secret string) (Caller, error) {
	caller, refusal := t.Recognize(ctx, secret)
	runID, hash := credentialRun(secret), hashOf(secret)
	if runID == "" || !fault.Is(refusal, fault.Unauthenticated) {
		return caller, refusal
	}
	claimed, err := t.db.Read.Permit.Query().Where(permit.RunID(runID), permit.ClaimantHash(hash)).First(ctx)
	if err != nil {
		return Caller{}, cmp.Or(ent.MaskNotFound(err), refusal)
	}
	return Caller{TokenID: claimed.ClaimantID, Name: runID, Factories: []string{claimed.Factory}, RunID: runID, hash: hash}, nil
}

// RequireCurrent refuses the caller unless it showed the locked run's current credential,
// and the token that this was issued to still stands, and could still take the run.
func (c Caller) RequireCurrent(ctx context.Context, tx *store.Tx, locked *ent.Run) error {
	if !c.Holds(locked.CredentialHash) {
		return errCredentialReplaced()
	}
	holder, err := standing(ctx, tx, locked.HolderID)
	if fault.Is(err, fault.Unauthenticated) || (holder != nil && !reachOf(holder).covers(reach{domain.RoleWorker, []string{locked.Factory}})) {
		return errCredentialReplaced()
	}
	return err
}

// IsCredentialOf reports whether secret is the run's current credential.
func IsCredentialOf(run *ent.Run, secret string) bool { return run.CredentialHash == hashOf(secret) }

// errCredentialReplaced refuses a run credential that is not the run's current one.
func errCredentialReplaced() error {
	return fault.New(fault.Unauthenticated, "this run credential was replaced, or its worker's token has ended; attach with a valid worker's token to get a new one")
}
