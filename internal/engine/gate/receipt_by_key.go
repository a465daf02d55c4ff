package gate

import (
	"context"

	"github.com/andon/andon/ent"
	entattempt "github.com/andon/andon/ent/attempt"
	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/engine/idempotency"
	"github.com/andon/andon/internal/storage/store"
)

// ReceiveByKey takes the receipt of an executor that never got the answer to an attempt or a
// step, and so knows its permit only by the idempotency key of that request.
func (s *Service) ReceiveByKey(ctx context.Context, idempotencyKey string, receipt Receipt) (*ent.Permit, error) {
	var attempt *ent.Attempt
	err := s.Store.Update(ctx, func(ctx context.Context, tx *store.Tx) error {
		ids, err := idempotency.Results(ctx, tx, idempotencyKey, "attempt", "step")
		if err == nil {
			attempt, err = tx.Attempt.Query().Where(entattempt.IDIn(ids...), store.NotEmpty(entattempt.FieldPermitID)).Only(ctx)
		}
		return err
	})
	if ent.IsNotFound(err) || ent.IsNotSingular(err) {
		return nil, fault.Missing("single permit in this run for the Idempotency-Key", idempotencyKey)
	} else if err != nil {
		return nil, err
	}
	return s.Receive(ctx, attempt.PermitID, receipt)
}
