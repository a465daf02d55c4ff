package store

import (
	"context"
	"database/sql"
	"strings"

	"entgo.io/ent/dialect"
	entsql "entgo.io/ent/dialect/sql"

	"github.com/andon/andon/ent"
)

// client returns an ent client that runs on a pool or in a transaction.
func (s *Store) client(on entsql.ExecQuerier) *ent.Client {
	conn := entsql.Conn{ExecQuerier: storableConn{on: on, onStatement: s.config.OnStatement, inject: s.config.Inject}}
	return ent.NewClient(ent.Driver(flatDriver{entsql.NewDriver(s.backend.dialect, conn)}))
}

// flatDriver keeps ent from opening transactions of its own.
type flatDriver struct{ *entsql.Driver }

func (d flatDriver) Tx(context.Context) (dialect.Tx, error) { return dialect.NopTx(d), nil }

// storableConn passes every text argument through [Storable], so that no query or write
// behaves differently on the two databases.
type storableConn struct {
	on          entsql.ExecQuerier
	onStatement func(query string)
	inject      func(Point) error
}

func (c storableConn) ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error) {
	if err := c.inject(BeforeStatement); err != nil {
		return nil, err
	}
	return c.on.ExecContext(ctx, query, c.prepare(query, args)...)
}

func (c storableConn) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	if err := c.inject(BeforeStatement); err != nil {
		return nil, err
	}
	return c.on.QueryContext(ctx, query, c.prepare(query, args)...)
}

func (c storableConn) prepare(query string, args []any) []any {
	if c.onStatement != nil {
		c.onStatement(query)
	}
	for i, arg := range args {
		if text, ok := arg.(string); ok {
			args[i] = Storable(text)
		}
	}
	return args
}

// Storable returns text as it is stored: NUL and broken UTF-8, which PostgreSQL refuses,
// become U+FFFD.
func Storable(text string) string {
	return strings.ReplaceAll(strings.ToValidUTF8(text, "\uFFFD"), "\x00", "\uFFFD")
}
