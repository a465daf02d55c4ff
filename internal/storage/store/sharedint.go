package store

import (
	"context"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/ent/gauge"
)

// SharedInt names a number that all replicas share. It reads 0 until it is set.
type SharedInt string

// Read returns its value.
func (name SharedInt) Read(ctx context.Context, client *ent.Client) (int64, error) {
	row, err := client.Gauge.Get(ctx, string(name))
	if err != nil {
		return 0, ent.MaskNotFound(err)
	}
	return row.Reading, nil
}

// Lock returns its row, which only this transaction can then change.
func (name SharedInt) Lock(ctx context.Context, tx *Tx) (*ent.Gauge, error) {
	if err := tx.LockName(ctx, "gauge/"+string(name)); err != nil {
		return nil, err
	}
	row, err := One(ctx, tx, tx.Gauge.Query().Where(gauge.ID(string(name))))
	if row == nil && err == nil {
		row = &ent.Gauge{ID: string(name)}
		tx.Add(row)
	}
	return row, err
}
