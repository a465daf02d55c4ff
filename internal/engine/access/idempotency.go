package access

import (
	"context"
	"time"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/ent/idempotencykey"
	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/storage/evidence"
	"github.com/andon/andon/internal/storage/store"
)

// IdempotencyKey is one caller's name for one request, which makes it safe to send again. The zero key remembers nothing.
type IdempotencyKey struct {
	id, request string
}

// NewIdempotencyKey binds the key that the caller sent, if any, to an operation and its request.
func NewIdempotencyKey[T any](ctx context.Context, operation, key string, request T) IdempotencyKey {
	if key == "" {
		return IdempotencyKey{}
	}
	return IdempotencyKey{id: keyID(ctx, operation, key), request: evidence.DigestJSON(request)}
}

// NewAgentKey is a key that all tokens of the caller's name share, whatever the request. It outlasts a token, as an agent does.
func NewAgentKey(ctx context.Context, operation, key string) IdempotencyKey {
	if key == "" {
		return IdempotencyKey{}
	}
	return IdempotencyKey{id: evidence.DigestJSON([]string{From(ctx).Name, operation, key})}
}

func keyID(ctx context.Context, operation, key string) string {
	caller := From(ctx)
	holder := caller.TokenID
	if caller.signedIn { // Each sign-in is a new token, and a key must outlast it.
		holder = caller.UserID
	}
	return evidence.DigestJSON([]string{holder, caller.RunID, operation, key})
}

// IdempotentResults returns what the caller's key made in any of the operations.
func IdempotentResults(ctx context.Context, client *ent.Client, key string, operations ...string) ([]string, error) {
	ids := make([]string, len(operations))
	for i, operation := range operations {
		ids[i] = keyID(ctx, operation, key)
	}
	return client.IdempotencyKey.Query().Where(idempotencykey.IDIn(ids...)).Select(idempotencykey.FieldResult).Strings(ctx)
}

// Recall returns the result that the request had before, or "" if it is new.
// Call it first in the transaction: it makes copies of the request wait for each other.
func (k IdempotencyKey) Recall(ctx context.Context, tx *store.Tx) (string, error) {
	if k.id == "" {
		return "", nil
	}
	if err := tx.LockName(ctx, k.id); err != nil {
		return "", err
	}
	return k.Peek(ctx, tx.Client)
}

// Peek is Recall without the lock. Unless another keeps copies of the request out, "" may be out of date by the time that it returns.
func (k IdempotencyKey) Peek(ctx context.Context, client *ent.Client) (string, error) {
	if k.id == "" {
		return "", nil
	}
	row, err := client.IdempotencyKey.Get(ctx, k.id)
	if err != nil {
		return "", ent.MaskNotFound(err)
	}
	if row.RequestDigest != k.request {
		return "", fault.New(fault.Conflict, "this idempotency key was already used for a different request; send a new key")
	}
	return row.Result, nil
}

// Remember keeps the request's result, usually the ID of what it made.
func (k IdempotencyKey) Remember(tx *store.Tx, result string) {
	if k.id != "" {
		tx.Add(&ent.IdempotencyKey{ID: k.id, RequestDigest: k.request, Result: result, CreatedAt: tx.Now})
	}
}

// PruneIdempotencyKeys forgets the keys that are older than keep, a batch at a time so that no writer waits long.
func PruneIdempotencyKeys(ctx context.Context, db *store.Store, keep time.Duration) error {
	const batch = 5000
	for {
		old, err := db.Read.IdempotencyKey.Query().Where(idempotencykey.CreatedAtLT(db.Now().Add(-keep))).Limit(batch).IDs(ctx)
		if len(old) == 0 {
			return err
		}
		err = db.Update(ctx, func(ctx context.Context, tx *store.Tx) error {
			_, err := tx.IdempotencyKey.Delete(ctx, idempotencykey.IDIn(old...))
			return err
		})
		if err != nil {
			return err
		}
	}
}
