package testenv

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/lib/pq"
)

// PostgresServer is a PostgreSQL server that belongs to one test, and keeps what it has
// committed through a crash of its own. Call its methods from that test's goroutine.
type PostgresServer struct {
	// URL names an empty database, and stays the same across Stop and Start.
	URL string

	t       testing.TB
	cluster *cluster
}

// OwnPostgres starts a server, which is stopped when the test ends.
func OwnPostgres(t testing.TB) *PostgresServer {
	t.Helper()
	c, err := startCluster(requirePostgres(t), true)
	if err != nil {
		t.Fatalf("starting PostgreSQL: %v", err)
	}
	t.Cleanup(func() {
		if err := c.close(); err != nil {
			t.Errorf("stopping PostgreSQL: %v", err)
		}
	})
	return &PostgresServer{URL: c.url("postgres"), t: t, cluster: c}
}

// Stop ends the server with no checkpoint, so that the next start is a recovery from a crash.
func (p *PostgresServer) Stop() {
	if p.cluster.process != nil {
		p.cluster.process.stop()
		p.cluster.process = nil
	}
}

// Start brings a stopped server back on its port.
func (p *PostgresServer) Start() {
	p.t.Helper()
	var err error
	if p.cluster.process, err = p.cluster.server(p.cluster.port).start(); err != nil {
		p.t.Fatalf("restarting PostgreSQL: %v", err)
	}
}

// Exec runs statements as the superuser, each on its own.
func (p *PostgresServer) Exec(statements ...string) {
	p.t.Helper()
	p.cluster.admin.SetMaxIdleConns(0) // One that was kept may date from before a crash.
	for _, statement := range statements {
		if err := p.cluster.exec(statement); err != nil {
			p.t.Fatalf("%s: %v", statement, err)
		}
	}
}

// Standby starts a synchronous standby. From then on, whichever of the two is the primary
// acknowledges a commit only once the other has it.
func (p *PostgresServer) Standby() *PostgresServer {
	p.t.Helper()
	p.Exec("ALTER SYSTEM SET synchronous_standby_names = '*'")
	p.Stop() // After a reload, commits would go on without a standby for a moment.
	p.Start()
	standby := OwnPostgres(p.t)
	standby.Follow(p)
	return standby
}

// Follow throws away the server's data, and starts it on its own port as a standby of another.
func (p *PostgresServer) Follow(primary *PostgresServer) {
	p.t.Helper()
	p.Stop()
	c := p.cluster
	if err := os.RemoveAll(filepath.Join(c.dir, "data")); err != nil {
		p.t.Fatal(err)
	}
	backup := c.command("pg_basebackup", "--pgdata=data", "--write-recovery-conf", "--checkpoint=fast", "--no-sync", "--dbname="+primary.URL)
	if out, err := backup.CombinedOutput(); err != nil {
		p.t.Fatalf("pg_basebackup: %v\n%s", err, out)
	}
	if c.password != primary.cluster.password {
		c.password = primary.cluster.password
		p.URL = c.url("postgres")
		if err := c.connect(); err != nil {
			p.t.Fatal(err)
		}
	}
	p.Start()
}

// Promote makes a standby the primary, and returns once it takes writes.
func (p *PostgresServer) Promote() {
	p.t.Helper()
	p.Exec("SELECT pg_promote()")
}

// OfferTLS has the server offer TLS and ask for the password by SCRAM, as hosting services do.
// It returns the file of the server's certificate, which is its own authority.
func (p *PostgresServer) OfferTLS() string {
	p.t.Helper()
	certificate, key := Certificate(p.t, p.cluster.dir)
	if _, err := unprivileged(certificate, key); err != nil {
		p.t.Fatal(err)
	}
	p.Exec("SET password_encryption = 'scram-sha-256'; ALTER ROLE "+superuser+" PASSWORD "+pq.QuoteLiteral(p.cluster.password),
		"ALTER SYSTEM SET ssl = on",
		"ALTER SYSTEM SET ssl_cert_file = "+pq.QuoteLiteral(certificate),
		"ALTER SYSTEM SET ssl_key_file = "+pq.QuoteLiteral(key))
	p.Stop()
	p.Start()
	return certificate
}
