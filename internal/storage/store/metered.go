package store

import (
	"context"
	"database/sql"
	"database/sql/driver"

	"github.com/andon/andon/internal/storage/allowance"
)

// What a read is counted as, besides the text in its rows.
const (
	statementBytes = 4 << 10
	columnBytes    = 32
)

// readerFor keeps what callers ask to see off the connections that sign-in, claims and probes use.
func (b *backend) readerFor(ctx context.Context) *sql.DB {
	if meter := allowance.Reading(ctx); meter != nil {
		return b.lanes[meter.Lane()]
	}
	return b.reader
}

// metered runs a query, and counts its rows as they arrive if they are read for a caller to see.
func metered(ctx context.Context, query func(context.Context) (driver.Rows, error)) (driver.Rows, error) {
	meter := allowance.Reading(ctx)
	if meter == nil {
		return query(ctx)
	}
	if err := meter.Load(statementBytes); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(ctx)
	rows, err := query(ctx)
	if err != nil {
		cancel()
		return nil, err
	}
	return &meteredRows{driverRows: rows.(driverRows), meter: meter, cancel: cancel}, nil
}

// driverRows is what both drivers' rows offer.
type driverRows interface {
	driver.RowsColumnTypeScanType
	driver.RowsColumnTypeDatabaseTypeName
}

type meteredRows struct {
	driverRows
	meter  *allowance.Meter
	cancel context.CancelFunc
}

func (r *meteredRows) Next(values []driver.Value) error {
	if err := r.driverRows.Next(values); err != nil {
		return err
	}
	bytes := len(values) * columnBytes
	for _, value := range values {
		switch value := value.(type) {
		case string:
			bytes += len(value)
		case []byte:
			bytes += len(value)
		}
	}
	err := r.meter.Load(bytes)
	if err != nil {
		r.cancel() // Or closing the rows would read PostgreSQL's answer to its end.
	}
	return err
}

func (r *meteredRows) Close() error {
	defer r.cancel()
	return r.driverRows.Close()
}
