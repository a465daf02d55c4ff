package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/andon/andon/internal/storage/allowance"
)

// pooling is how connections reach PostgreSQL's sessions.
type pooling int

const (
	// unpooled connections are sessions.
	unpooled pooling = iota
	// sessionPooling lends a connection one session until it closes.
	sessionPooling
	// transactionPooling lends a connection a session for each transaction.
	transactionPooling
)

var errNoPreparedStatements = errors.New("a pooler in between pools transactions, and does not keep track of prepared statements; " +
	"set its pool_mode to session, or run PgBouncer 1.21 or later with max_prepared_statements = 200, or connect to PostgreSQL directly")

// findPooling refuses a pooler that Andon cannot work through. It leaves nothing on any session.
func findPooling(ctx context.Context, w *watchdog) (pooling, error) {
	ctx, cancel := context.WithTimeout(ctx, 2*silenceTimeout)
	defer cancel()
	first, err := w.connect(ctx)
	if err != nil {
		return 0, withRemedy(err)
	}
	defer hangUp(first.PgConn)
	if !first.pooled {
		return unpooled, nil
	}
	// This goes first, since some poolers keep a client on its session once it has prepared a statement.
	tracked, err := tracksStatements(ctx, first.PgConn)
	if err != nil {
		return 0, fmt.Errorf("try a transaction through the pooler: %w; its pool_mode must be session or transaction", err)
	}
	second, err := w.connect(ctx)
	if err != nil {
		return 0, withRemedy(err)
	}
	defer hangUp(second.PgConn)
	switch kept, err := keepSessions(ctx, first.PgConn, second.PgConn); {
	case err != nil:
		return 0, fmt.Errorf("find how the pooler lends its connections: %w", err)
	case kept:
		return sessionPooling, nil
	case !tracked:
		return 0, errNoPreparedStatements
	}
	return transactionPooling, nil
}

// tracksStatements reports whether a pooler renames prepared statements, which it must do to share them out.
func tracksStatements(ctx context.Context, conn *pgconn.PgConn) (bool, error) {
	const name = "andon_probe"
	if err := conn.Exec(ctx, "BEGIN").Close(); err != nil {
		return false, err
	}
	if _, err := conn.Prepare(ctx, name, "SELECT", nil); err != nil {
		return false, err
	}
	row, err := askRow(ctx, conn, "SELECT count(*) FROM pg_prepared_statements WHERE name = '"+name+"'", 1)
	if err != nil {
		return false, err
	}
	if err := conn.Deallocate(ctx, name); err != nil {
		return false, err
	}
	return string(row[0]) == "0", conn.Exec(ctx, "ROLLBACK").Close()
}

// keepSessions reports whether two connections each stay with a process of their own. A pooler of transactions
// lends either the session that came back last, so that they meet, or the next in turn, so that each moves.
func keepSessions(ctx context.Context, a, b *pgconn.PgConn) (bool, error) {
	const rounds = 4
	users := map[string]*pgconn.PgConn{}
	for range rounds {
		for _, conn := range []*pgconn.PgConn{a, a, b, b} {
			state, err := askState(ctx, conn)
			if err != nil {
				return false, err
			}
			if users[state.process] = cmp.Or(users[state.process], conn); users[state.process] != conn || len(users) > 2 {
				return false, nil
			}
		}
	}
	return true, nil
}

// defaultConnections lets two replicas share PgBouncer's default pool of 20. With sessions, that leaves two for a command.
// With transactions, it leaves some that writers who wait for a lock cannot take.
func (p pooling) defaultConnections() int {
	return [...]int{unpooled: 32, sessionPooling: 9, transactionPooling: 16}[p]
}

func (p pooling) String() string {
	return [...]string{unpooled: "directly", sessionPooling: "through a pooler of sessions", transactionPooling: "through a pooler of transactions"}[p]
}

const (
	// fixedConnections are the watchdog's and the listener's.
	fixedConnections = 2
	// fewestConnections gives each pool one.
	fewestConnections = fixedConnections + 2 + int(allowance.Lanes)
	// pooledIdleTime is when an idle connection gives its session back to a pooler, for a replica that is starting.
	pooledIdleTime = 3 * time.Second
)

// poolSizes shares out a replica's connections. Reads have pools of their own, so that writers who wait for a lock cannot starve them.
type poolSizes struct{ writers, readers, perLane int }

func shareConnections(total int) poolSizes {
	rest := total - fixedConnections
	sizes := poolSizes{readers: (rest + 4) / 5, perLane: min(max(rest/7, 1), allowance.Connections)}
	sizes.writers = rest - sizes.readers - sizes.perLane*int(allowance.Lanes)
	return sizes
}

func (c Config) checkConnections() error {
	if c.PostgresConnections != 0 && c.PostgresConnections < fewestConnections {
		return fmt.Errorf("a replica needs at least %d connections to PostgreSQL, and is allowed %d", fewestConnections, c.PostgresConnections)
	}
	return nil
}
