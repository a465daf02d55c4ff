package store

import (
	"context"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/ent/gauge"
)

// Gauge names a number that all replicas share. It reads 0 until it is set.
type Gauge string

// Read returns the gauge's value.
func (g Gauge) Read(ctx context.Context, client *ent.Client) (int64, error) {
	row, err := client.Gauge.Get(ctx, string(g))
	if err != nil {
		return 0, ent.MaskNotFound(err)
	}
	return row.Reading, nil
}

// Lock returns the gauge's row, which only this transaction can then change.
func (g Gauge) Lock(ctx context.Context, tx *Tx) (*ent.Gauge, error) {
	if err := tx.LockName(ctx, "gauge/"+string(g)); err != nil {
		return nil, err
	}
	row, err := One(ctx, tx, tx.Gauge.Query().Where(gauge.ID(string(g))))
	if row == nil && err == nil {
		row = &ent.Gauge{ID: string(g)}
		tx.Add(row)
	}
	return row, err
}
