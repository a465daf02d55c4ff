package store

import (
	"context"
	"database/sql"
	"strings"
	"unicode/utf8"

	entsql "entgo.io/ent/dialect/sql"

	"github.com/andon/andon/ent"
)

// client returns an ent client that runs on a pool or in a transaction.
func (s *Store) client(on func(context.Context) (entsql.ExecQuerier, error)) *ent.Client {
	return s.clientOn(storableConn{s, on})
}

func (s *Store) clientOn(conn entsql.ExecQuerier) *ent.Client {
	return ent.NewClient(ent.Driver(entsql.NewDriver(s.backend.dialect, entsql.Conn{ExecQuerier: conn})))
}

// storableConn passes every text argument through [Storable], so that no query or write
// behaves differently on the two databases.
type storableConn struct {
	store *Store
	on    func(context.Context) (entsql.ExecQuerier, error)
}

func (c storableConn) ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error) {
	on, err := c.ready(ctx, query, args)
	if err != nil {
		return nil, err
	}
	return on.ExecContext(ctx, query, args...)
}

func (c storableConn) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	on, err := c.ready(ctx, query, args)
	if err != nil {
		return nil, err
	}
	return on.QueryContext(ctx, query, args...)
}

func (c storableConn) ready(ctx context.Context, query string, args []any) (entsql.ExecQuerier, error) {
	if err := c.store.announce(ctx, query); err != nil {
		return nil, err
	}
	for i, arg := range args {
		if text, ok := arg.(string); ok && !storable(text) {
			args[i] = Storable(text)
		}
	}
	return c.on(ctx)
}

// announce lets tests see a statement that is about to be sent, and fail it.
func (s *Store) announce(ctx context.Context, query string) error {
	err := s.config.Inject(BeforeStatement)
	if err == nil && s.config.OnStatement != nil {
		s.config.OnStatement(ctx, query)
	}
	return err
}

func storable(text string) bool { return utf8.ValidString(text) && !strings.Contains(text, "\x00") }

// Storable returns text as it is stored: NUL and broken UTF-8, which PostgreSQL refuses,
// become U+FFFD.
func Storable(text string) string {
	if storable(text) {
		return text
	}
	return strings.ReplaceAll(strings.ToValidUTF8(text, "\uFFFD"), "\x00", "\uFFFD")
}
