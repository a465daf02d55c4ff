package testenv

import "testing"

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
	p.cluster.process.stop()
	p.cluster.process = nil
}

// Start brings a stopped server back on its port.
func (p *PostgresServer) Start() {
	p.t.Helper()
	var err error
	if p.cluster.process, err = p.cluster.server(p.cluster.port).start(); err != nil {
		p.t.Fatalf("restarting PostgreSQL: %v", err)
	}
}
