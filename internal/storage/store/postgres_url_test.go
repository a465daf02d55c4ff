package store_test

import (
	"context"
	"net"
	"net/url"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/storage/store"
	. "github.com/andon/andon/internal/test/servertest"
	"github.com/andon/andon/internal/test/testenv"
)

// withKeys returns a database's URL with other keys after its question mark.
func withKeys(database, keys string) string {
	address, _, _ := strings.Cut(database, "?")
	return strings.TrimSuffix(address+"?"+keys, "?")
}

// ask returns the one value that a query gives on a connection from a URL.
func ask(t *testing.T, database, query string) (answer string, err error) {
	t.Helper()
	db, err := store.Direct(store.Config{PostgresURL: database})
	if err != nil {
		return "", err
	}
	defer func() { require.NoError(t, db.Close()) }()
	err = db.QueryRowContext(t.Context(), query).Scan(&answer)
	return answer, err
}

func check(t *testing.T, database string) (string, error) {
	t.Helper()
	return store.Check(t.Context(), store.Config{PostgresURL: database})
}

func TestURLsAsHostsPrintThemWork(t *testing.T) {
	t.Parallel()
	server := testenv.OwnPostgres(t)
	authority := server.OfferTLS()
	const protocol = "SELECT coalesce(version, 'plain') FROM pg_stat_ssl WHERE pid = pg_backend_pid()"
	for keys, expected := range map[string]string{
		"": "TLSv1.3",
		"sslmode=require&channel_binding=require":                                                               "TLSv1.3",
		"sslmode=verify-full&require_auth=scram-sha-256&sslrootcert=" + authority:                               "TLSv1.3",
		"keepalives=1&keepalives_idle=30&keepalives_interval=10&keepalives_count=5&tcp_user_timeout=9000":       "TLSv1.3",
		"gssencmode=disable&sslcompression=0&connect_timeout=60&target_session_attrs=read-write&pgbouncer=true": "TLSv1.3",
		"gssencmode=prefer&load_balance_hosts=random&client_encoding=auto&hostaddr=127.0.0.1":                   "TLSv1.3",
		"ssl_min_protocol_version=TLSv1.2&ssl_max_protocol_version=TLSv1.2":                                     "TLSv1.2",
		"sslmode=disable": "plain",
	} {
		require.Equal(t, expected, Must(ask(t, withKeys(server.URL, keys), protocol))(t), keys)
	}
	require.Equal(t, "mine 7MB", Must(ask(t, withKeys(server.URL, "fallback_application_name=mine&options=-c%20work_mem%3D7MB"),
		"SELECT current_setting('application_name') || ' ' || current_setting('work_mem')"))(t))

	stranger, _ := testenv.Certificate(t, t.TempDir())
	for keys, cause := range map[string]string{
		"sslmode=require&schema=public":           "remove that key",
		"sslmode=disable&channel_binding=require": "channel_binding=require needs TLS and a SCRAM password",
		"require_auth=md5":                        "require_auth",
		"sslcertmode=require":                     "sslcertmode",
		"sslmode=verify-full":                     "certificate",
		"sslrootcert=" + stranger:                 "certificate",
		"sslaccept=strict":                        `unrecognized configuration parameter "sslaccept"`,
	} {
		_, err := check(t, withKeys(server.URL, keys))
		require.ErrorContains(t, err, cause, keys)
	}

	config := store.Config{PostgresURL: withKeys(server.URL, "sslmode=require&channel_binding=require&keepalives=1")}
	s := open(t, config)
	runsAJob(t, s)
	cancelsAStatement(t, s, server.URL)
}

// runsAJob returns once a job has gone through River.
func runsAJob(t *testing.T, s *store.Store) {
	t.Helper()
	ctx, finish := context.WithTimeout(t.Context(), patience)
	defer finish()
	s.Handle("finish", func(context.Context, string) error {
		finish()
		return nil
	})
	write(t, s, func(tx *store.Tx) { tx.Enqueue(store.Job{Name: "finish"}) })
	s.RunJobs(ctx)
	require.ErrorIs(t, ctx.Err(), context.Canceled)
}

// cancelsAStatement requires that the server stops working on a read whose caller has left.
func cancelsAStatement(t *testing.T, s *store.Store, direct string) {
	t.Helper()
	sleepers := func(expected string) func() bool {
		return func() bool {
			found, _ := ask(t, direct, "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'PgSleep'")
			return found == expected
		}
	}
	ctx, leave := context.WithCancel(t.Context())
	var reading sync.WaitGroup
	defer reading.Wait()
	defer leave()
	reading.Go(func() { _, _ = s.Read.ExecContext(ctx, "SELECT pg_sleep($1)", 600) })
	eventually(t, sleepers("1"))
	leave()
	eventually(t, sleepers("0"))
}

func TestAURLThatNamesNoModeDoesNotFallBackToPlainText(t *testing.T) {
	t.Parallel()
	database := testenv.Postgres(t, nil)
	u := Must(url.Parse(database))(t)
	password, _ := u.User.Password()
	pairs := "host=" + u.Hostname() + " port=" + u.Port() + " user=" + u.User.Username() + " password=" + password + " dbname=" + u.Path[1:]
	for _, insisting := range []string{withKeys(database, ""), withKeys(database, "application_name=a#b"), withKeys(database, "sslmode="), pairs} {
		_, err := check(t, insisting)
		require.ErrorContains(t, err, "PostgreSQL does not offer TLS")
	}
	_, err := check(t, pairs+" application_name=")
	require.ErrorContains(t, err, "ends in a key with no value")
	Must(check(t, withKeys(database, "sslmode=prefer")))(t)
	Must(check(t, pairs+" sslmode=disable"))(t)
}

func TestAURLThatCannotBeHonouredSaysWhatToChangeAndNotItsPassword(t *testing.T) {
	t.Parallel()
	const start = "postgres://andon:hunter2@127.0.0.1:1/andon?"
	for database, remedy := range map[string]string{
		start + "gssencmode=require":                       "gssencmode cannot be used: Andon does not encrypt with GSSAPI; remove it, and use sslmode=verify-full",
		start + "sslcrl=revoked.pem":                       "sslcrl cannot be used",
		start + "sslcrldir=revoked":                        "sslcrldir cannot be used",
		start + "requirepeer=postgres":                     "requirepeer cannot be used",
		start + "requiressl=1":                             "use sslmode=require",
		start + "oauth_client_secret=hunter2":              "does not sign in with OAuth",
		start + "scram_client_key=hunter2":                 "does not sign in with SCRAM keys",
		start + "sslinline=true&sslcert=a&sslkey=hunter2":  "put the certificates and the key in files",
		start + "ssl_min_protocol_version=SSLv3":           "give TLSv1.2 or TLSv1.3",
		start + "keepalives_idle=soon":                     "give a whole number",
		start + "hostaddr=db":                              "give numeric IP addresses",
		start + "hostaddr=127.0.0.1,127.0.0.1":             "name one host for each address",
		start + "sslmode=strict":                           "sslmode is invalid",
		start + "sslmode=no-verify":                        "use verify-full",
		start + "channel_binding=yes":                      "unknown channel_binding value",
		start + "sslrootcert=missing.pem":                  "unable to read CA file",
		start + "hunter2":                                  "write it as",
		"postgres://andon:a@hunter2@127.0.0.1:1/andon":     "%40 for each other @",
		"postgres://127.0.0.1:1/hunter2@127.0.0.1:1/andon": "%2F for a / in the password",
		"postgres://andon:hunter2%zz@127.0.0.1:1/andon":    "write it as",
		"mysql://andon:hunter2@127.0.0.1:1/andon?a=b":      "write it as",
		"host=127.0.0.1 port=1 password='hunter2":          "write it as",
	} {
		_, err := store.Open(t.Context(), store.Config{PostgresURL: database})
		require.ErrorContains(t, err, remedy, database)
		require.NotContains(t, err.Error(), "hunter2")
	}
}

func TestAVariableThatAsksForSecurityIsNotIgnored(t *testing.T) {
	t.Setenv("PGSSLCRL", "revoked.pem")
	_, err := check(t, "postgres://andon@127.0.0.1:1/andon")
	require.ErrorContains(t, err, "$PGSSLCRL cannot be used")
}

func TestAServerThatIsTooOldIsRefused(t *testing.T) {
	t.Parallel()
	listener := Must(new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0"))(t)
	defer func() { require.NoError(t, listener.Close()) }()
	go func() {
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		defer conn.Close() //nolint:errcheck // The client has hung up.
		server, ready := pgproto3.NewBackend(conn, conn), &pgproto3.ReadyForQuery{TxStatus: 'I'}
		answer := func(messages ...pgproto3.BackendMessage) {
			for _, message := range messages {
				server.Send(message)
			}
			_ = server.Flush()
			_, _ = server.Receive()
		}
		_, _ = server.ReceiveStartupMessage()
		answer(&pgproto3.AuthenticationOk{}, &pgproto3.ParameterStatus{Name: "server_version", Value: "11.22"}, ready)
		answer(&pgproto3.RowDescription{Fields: make([]pgproto3.FieldDescription, 3)},
			&pgproto3.DataRow{Values: [][]byte{[]byte("11"), []byte("off"), []byte("1")}}, &pgproto3.CommandComplete{}, ready)
	}()
	_, err := store.Open(t.Context(), store.Config{PostgresURL: "postgres://andon@" + listener.Addr().String() + "/andon?sslmode=disable"})
	require.ErrorContains(t, err, "PostgreSQL 11.22 is too old; upgrade it to version 12 or later")
}

func TestADatabaseThatWasNeverMigratedIsCalledThat(t *testing.T) {
	t.Parallel()
	eachConfig(t, func(t *testing.T, config store.Config) {
		explained := func() error { return store.ExplainUnreadable(t.Context(), config, os.ErrInvalid) }
		require.ErrorContains(t, explained(), "no server has set it up yet")
		if config.SQLitePath != "" {
			require.NoError(t, os.WriteFile(config.SQLitePath, nil, 0o600))
			require.ErrorContains(t, explained(), "no server has set it up yet")
		}
		require.Contains(t, Must(store.Check(t.Context(), config))(t), "is empty; the first start will set it up")

		s := open(t, config)
		require.Equal(t, os.ErrInvalid, explained())
		execute(t, s, "DELETE FROM goose_db_version WHERE version_id > 3")
		require.ErrorContains(t, explained(), "schema version 3 and this build has")
	})
}
