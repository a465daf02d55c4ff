package store

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/binary"
	"encoding/json"
	"fmt"

	"github.com/andon/andon/internal/base/secret"
)

// LoadSecrets sets [Store.Secrets]. Its key is made once and kept in the database, where no API reads
// it, so that a secret has the same mask on every replica, and after a move or a restore.
func (s *Store) LoadSecrets(ctx context.Context) error {
	err := s.Update(ctx, func(ctx context.Context, tx *Tx) error {
		var key []byte
		for _, half := range []SharedInt{"mask-key-1", "mask-key-2"} {
			row, err := half.Lock(ctx, tx)
			if err != nil {
				return err
			}
			if row.Reading == 0 {
				if err := binary.Read(rand.Reader, binary.BigEndian, &row.Reading); err != nil {
					return err
				}
			}
			key = binary.BigEndian.AppendUint64(key, uint64(row.Reading))
		}
		s.Secrets = secret.New(key)
		return nil
	})
	if err != nil {
		return fmt.Errorf("load the key of masks: %w", err)
	}
	return nil
}

// Secrets is the store's.
func (tx *Tx) Secrets() *secret.Masker { return tx.secrets }

type searchedKey struct{}

// SearchAhead searches values that a transaction in the new context will mask, so that it does not do so under its locks.
func (s *Store) SearchAhead(ctx context.Context, values ...json.RawMessage) context.Context {
	return context.WithValue(ctx, searchedKey{}, s.Secrets.Searched(values...))
}

func (s *Store) secretsFor(ctx context.Context) *secret.Masker {
	searched, _ := ctx.Value(searchedKey{}).(*secret.Masker)
	return cmp.Or(searched, s.Secrets)
}
