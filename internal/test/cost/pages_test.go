package cost_test

import (
	"cmp"
	"database/sql"
	"net/url"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
	"modernc.org/sqlite"

	"github.com/andon/andon/internal/storage/store"
	. "github.com/andon/andon/internal/test/servertest"
	"github.com/andon/andon/internal/test/testenv"
)

// pages has, for each statement, how many pages of tables and indexes it touched on average.
type pages map[string]float64

// meteredShop reads the database's own count of pages. So it sees the server's real statements, arguments and kept plans.
type meteredShop struct {
	shop
	backend Backend
	// db is a way into the database that the server knows nothing of.
	db *sql.DB
	// measure returns what the server touched during do.
	measure func(do func()) pages
}

func openMeteredShop(t *testing.T, backend Backend) meteredShop {
	t.Helper()
	open := meterSQLite
	if backend == Postgres {
		open = meterPostgres
	}
	s := open(t)
	s.backend = backend
	s.db.SetMaxOpenConns(1) // It has settings and tables of its own.
	t.Cleanup(func() { require.NoError(t, s.db.Close()) })
	return s
}

func (s meteredShop) exec(statement string) {
	_, err := s.db.ExecContext(s.t.Context(), statement)
	require.NoError(s.t, err, statement)
}

func meterPostgres(t *testing.T) (s meteredShop) {
	t.Helper()
	server := testenv.OwnPostgres(t)
	server.Exec("ALTER SYSTEM SET shared_preload_libraries = pg_stat_statements", "ALTER SYSTEM SET autovacuum = off")
	server.Stop()
	server.Start()
	s.shop = openShop(t, Postgres, func(string) {}, func(d *Deployment) { d.Config.DatabaseURL = server.URL })
	s.db = Must(store.Direct(store.Config{PostgresURL: server.URL}))(t)
	s.exec("CREATE EXTENSION pg_stat_statements; SET pg_stat_statements.track = none; SET session_replication_role = replica")
	texts := map[int64]string{} // PostgreSQL words a statement differently when it has just parsed it.
	s.measure = func(do func()) pages {
		s.exec("SELECT pg_stat_statements_reset()")
		do()
		touched := pages{}
		rows := Must(s.db.QueryContext(t.Context(), "SELECT queryid, query, (shared_blks_hit + shared_blks_read)::float / calls FROM pg_stat_statements"))(t)
		defer func() { _ = rows.Close() }()
		for rows.Next() {
			var (
				id    int64
				query string
				count float64
			)
			require.NoError(t, rows.Scan(&id, &query, &count))
			texts[id] = cmp.Or(texts[id], query)
			touched[texts[id]] = count
		}
		require.NoError(t, rows.Err())
		return touched
	}
	return s
}

// sqliteMeter gives each statement the pages that the server's connections touch until the next one.
type sqliteMeter struct {
	mu           sync.Mutex
	connections  []sqlite.DBStatus
	current      string
	pages, calls map[string]int
}

// sqliteMeters has each meter by its database's file. The driver has one list of hooks, which must be whole before any test starts.
var sqliteMeters = func() *sync.Map {
	var meters sync.Map
	sqlite.RegisterConnectionHook(func(conn sqlite.ExecQuerierContext, dsn string) error {
		file, err := url.Parse(dsn)
		if err != nil {
			return err
		}
		// The connections without foreign keys migrate and make the history.
		if found, ok := meters.Load(file.Path); ok && !strings.Contains(dsn, "foreign_keys(0)") {
			m := found.(*sqliteMeter)
			m.mu.Lock()
			defer m.mu.Unlock()
			m.connections = append(m.connections, conn.(sqlite.DBStatus))
		}
		return nil
	})
	return &meters
}()

func meterSQLite(t *testing.T) (s meteredShop) {
	t.Helper()
	var path string
	m := &sqliteMeter{}
	s.shop = openShop(t, SQLite, m.begin, func(d *Deployment) {
		path = filepath.Join(d.Config.DataDir, "andon.db")
		sqliteMeters.Store(path, m)
	})
	s.db = Must(sql.Open("sqlite", "file:"+(&url.URL{Path: path}).EscapedPath()+"?_pragma=foreign_keys(0)&_pragma=synchronous(0)&_pragma=cache_size(-100000)"))(t)
	s.measure = func(do func()) pages {
		m.restart()
		do()
		m.begin("")
		return m.stop()
	}
	return s
}

func (m *sqliteMeter) restart() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.current, m.pages, m.calls = "", map[string]int{}, map[string]int{}
}

func (m *sqliteMeter) begin(query string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.pages == nil {
		return
	}
	for _, conn := range m.connections {
		for _, kind := range []sqlite.DBStatusOp{sqlite.DBStatusCacheHit, sqlite.DBStatusCacheMiss} {
			count, _, _ := conn.Status(kind, true) // It fails only for a kind that it does not know.
			m.pages[m.current] += count
		}
	}
	m.current = query
	m.calls[query]++
}

func (m *sqliteMeter) stop() pages {
	m.mu.Lock()
	defer m.mu.Unlock()
	touched := pages{}
	for query, calls := range m.calls {
		if query != "" {
			touched[query] = float64(m.pages[query]) / float64(calls)
		}
	}
	m.pages = nil
	return touched
}
