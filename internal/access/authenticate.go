package access

import (
	"cmp"
	"context"

	"entgo.io/ent/dialect/sql"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/ent/permit"
	"github.com/andon/andon/ent/run"
	"github.com/andon/andon/ent/token"
	"github.com/andon/andon/internal/domain"
	"github.com/andon/andon/internal/fault"
)

// Authenticate returns the holder of a secret.
func (t *Tokens) Authenticate(ctx context.Context, secret string) (Caller, error) {
	hash := hashOf(secret)
	if runID := credentialRun(secret); runID != "" {
		return t.authenticateRun(ctx, runID, hash)
	}
	return t.holder(ctx, hash)
}

// holder returns who holds the token with this hash.
func (t *Tokens) holder(ctx context.Context, hash string) (Caller, error) {
	if t.local.Holds(hash) {
		return t.local, nil
	}
	row, err := t.usable(ctx, hash)
	if err != nil {
		return Caller{}, err
	}
	return Caller{TokenID: row.ID, Name: row.Name, Role: row.Role, Factories: row.Factories, hash: hash, expiresAt: row.ExpiresAt}, nil
}

func (t *Tokens) usable(ctx context.Context, hash string) (*ent.Token, error) {
	row, err := t.db.Read.Token.Query().Where(token.Hash(hash)).Only(ctx)
	switch {
	case ent.IsNotFound(err):
		return nil, fault.New(fault.Unauthenticated, "this server does not know the token; check it, or ask an owner for one")
	case err != nil:
		return nil, err
	case row.RevokedAt != nil:
		return nil, fault.New(fault.Unauthenticated, "the token was revoked; ask an owner for another")
	case domain.Due(row.ExpiresAt, t.db.Now()):
		return nil, fault.New(fault.Unauthenticated, "the token has expired; ask an owner for another")
	}
	return row, nil
}

func (t *Tokens) authenticateRun(ctx context.Context, runID, hash string) (Caller, error) {
	row, err := t.db.Read.Run.Query().Where(run.ID(runID), run.CredentialHash(hash), t.holderStands).
		Select(run.FieldFactory, run.FieldOrderID, run.FieldPieceID, run.FieldHolderID).Only(ctx)
	if ent.IsNotFound(err) {
		return Caller{}, ErrCredentialReplaced()
	} else if err != nil {
		return Caller{}, err
	}
	return Caller{TokenID: row.HolderID, Name: runID, Factories: []string{row.Factory}, RunID: runID, Located: row, hash: hash}, nil
}

// holderStands leaves out the runs whose holder's token has been revoked or has expired.
func (t *Tokens) holderStands(runs *sql.Selector) {
	tokens := sql.Table(token.Table)
	ended := sql.Or(sql.NotNull(tokens.C(token.FieldRevokedAt)), sql.LTE(tokens.C(token.FieldExpiresAt), t.db.Now()))
	runs.Where(sql.NotExists(sql.Select(tokens.C(token.FieldID)).From(tokens).
		Where(sql.And(sql.ColumnsEQ(tokens.C(token.FieldID), runs.C(run.FieldHolderID)), ended))))
}

// AuthenticateClaimant is [Tokens.Authenticate] for sending a receipt, and for nothing else: it
// also knows a credential that has been replaced, if that ever claimed a permit.
func (t *Tokens) AuthenticateClaimant(ctx context.Context, secret string) (Caller, error) {
	caller, refusal := t.Authenticate(ctx, secret)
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

// ErrCredentialReplaced refuses a run credential that is not the run's current one.
func ErrCredentialReplaced() error {
	return fault.New(fault.Unauthenticated, "this is not the run's current credential; attach with the worker's token to get a new one")
}
