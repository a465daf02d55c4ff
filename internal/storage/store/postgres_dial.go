package store

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/jackc/pgx/v5/pgconn"
)

// oldestPostgres is the first major version that Andon runs on.
const oldestPostgres = 12

// ErrReadOnly means that the database's address leads to no server that takes writes, as during a failover.
var ErrReadOnly = errors.New("PostgreSQL is read-only: it is a standby, or has been told to refuse writes")

var errNoSession = fmt.Errorf("%w, though it let Andon sign in; a pooler in between may have no connection to spare", errSilent)

// postgresHosts connects to whichever of a URL's hosts is the primary.
type postgresHosts struct {
	*postgresURL
	// standbyWillDo is set for a command that only looks. It still prefers a primary.
	standbyWillDo bool
	// favourite is the index of the host to try first, so that a dead one is not waited for each time.
	favourite atomic.Int64
}

// session is a connection that has signed in.
type session struct {
	*pgconn.PgConn
	// pooled is set if something in between gave the connection a process ID that is not the server's.
	pooled bool
}

// connect returns an error that holds each host's.
func (h *postgresHosts) connect(ctx context.Context, d dialer) (session, error) {
	if d.life.Err() != nil {
		return session{}, connectError{context.Cause(d.life)}
	}
	s, err := h.tryEach(ctx, d, true)
	if h.standbyWillDo && errors.Is(err, ErrReadOnly) {
		return h.tryEach(ctx, d, false)
	}
	return s, err
}

func (h *postgresHosts) tryEach(ctx context.Context, d dialer, mustWrite bool) (session, error) {
	var failures []error
	first := int(h.favourite.Load())
	for i := range h.hosts {
		index := (first + i) % len(h.hosts)
		s, err := signIn(ctx, h.config(index, d), d.life, mustWrite)
		if err == nil {
			h.favourite.Store(int64(index))
			return s, nil
		}
		if failures = append(failures, err); errors.Is(err, errSilent) {
			// Time has run out. The next try goes on from here, or it might never reach the last hosts.
			h.favourite.CompareAndSwap(int64(first), int64((index+1)%len(h.hosts)))
			break
		}
	}
	return session{}, connectError{errors.Join(failures...)}
}

func (h *postgresHosts) config(index int, d dialer) *pgconn.Config {
	config := h.hosts[index].Copy()
	config.DialFunc = d.dial
	return config
}

// connectError is a failure to get a connection, so no statement was sent.
type connectError struct{ error }

func (e connectError) Unwrap() error { return e.error }

func signIn(ctx context.Context, config *pgconn.Config, life lifetime, mustWrite bool) (session, error) {
	ctx, cancel := context.WithTimeout(ctx, replyTimeout)
	defer cancel()
	conn, err := pgconn.ConnectConfig(ctx, config)
	if err != nil {
		return session{}, life.explain(err)
	}
	state, err := askState(ctx, conn)
	switch err = life.explain(err); { // pgx would say only that the connection is closed.
	case errors.Is(err, errSilent), err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded):
		err = errNoSession
	case err != nil:
	case state.major < oldestPostgres:
		err = fmt.Errorf("PostgreSQL %s is too old; upgrade it to version %d or later", conn.ParameterStatus("server_version"), oldestPostgres)
	case state.readOnly && mustWrite:
		err = ErrReadOnly
	default:
		return session{conn, state.process != strconv.FormatUint(uint64(conn.PID()), 10)}, nil
	}
	hangUp(conn)
	_, address := pgconn.NetworkAddress(config.Host, config.Port)
	return session{}, fmt.Errorf("%s: %w", address, err)
}

// hangUp closes a connection that holds nothing, for which a failure makes no difference.
func hangUp(conn *pgconn.PgConn) {
	ctx, cancel := context.WithTimeout(context.Background(), silenceTimeout)
	defer cancel()
	_ = conn.Close(ctx)
}

// serverState is what the server at the other end says of itself.
type serverState struct {
	major    int
	readOnly bool
	process  string
}

func askState(ctx context.Context, conn *pgconn.PgConn) (serverState, error) {
	row, err := askRow(ctx, conn, "SELECT current_setting('server_version_num')::int / 10000, current_setting('transaction_read_only'), pg_backend_pid()", 3)
	if err != nil {
		return serverState{}, err
	}
	major, err := strconv.Atoi(string(row[0]))
	return serverState{major: major, readOnly: string(row[1]) == "on", process: string(row[2])}, err
}

func askRow(ctx context.Context, conn *pgconn.PgConn, query string, columns int) ([][]byte, error) {
	results, err := conn.Exec(ctx, query).ReadAll()
	if err != nil {
		return nil, err
	}
	if len(results) != 1 || len(results[0].Rows) != 1 || len(results[0].Rows[0]) != columns {
		return nil, errors.New("the server does not answer as PostgreSQL does")
	}
	return results[0].Rows[0], nil
}

// withRemedy adds what to do about a failure to connect. pgx has no types for those of TLS.
func withRemedy(err error) error {
	_, signingIn := errors.AsType[*pgconn.ConnectError](err)
	switch text := err.Error(); {
	case errors.Is(err, ErrReadOnly):
		return fmt.Errorf("%w; connect to the primary", err)
	case errors.Is(err, errNoSession), !signingIn && !errors.Is(err, errSilent):
		return err
	case strings.Contains(text, "server refused TLS"):
		return errors.New("PostgreSQL does not offer TLS; turn that on, or add sslmode=disable to the URL")
	case strings.Contains(text, "channel binding"):
		return fmt.Errorf("%w; channel_binding=require needs TLS and a SCRAM password, and a server that binds them, which PgBouncer does not; if you cannot have those, replace it with sslmode=verify-full", err)
	case strings.Contains(text, "unrecognized configuration parameter"), strings.Contains(text, "unsupported startup parameter"):
		return fmt.Errorf("%w; remove that key from the URL", err)
	}
	return fmt.Errorf("%w; check that PostgreSQL is running, and the host, user, password and database in the URL", err)
}
