package testenv

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
)

// PgBouncerServer is a PgBouncer that belongs to one test. Call its methods from that test's goroutine.
type PgBouncerServer struct {
	// URL names the database through it, and stays the same across Stop and Start.
	URL string

	t                 testing.TB
	path, dir, port   string
	settings, backend string
	account           syscall.SysProcAttr
	process           *process
}

// PgBouncer starts one in front of a database, with the given pool_mode and otherwise its own defaults,
// such as a pool of 20. It keeps track of prepared statements if it can.
func PgBouncer(t testing.TB, databaseURL, mode string, settings ...string) *PgBouncerServer {
	t.Helper()
	database, err := url.Parse(databaseURL)
	if err != nil {
		t.Fatal(err)
	}
	p := &PgBouncerServer{t: t, path: requirePgBouncer(t), settings: "pool_mode = " + mode + "\n"}
	p.backend = fmt.Sprintf("host=%s port=%s", database.Hostname(), database.Port())
	if PgBouncerTracksStatements(t) {
		p.settings += "max_prepared_statements = 200\n"
	}
	for _, setting := range settings {
		p.settings += setting + "\n"
	}
	if p.dir, err = os.MkdirTemp("", "andon-pgbouncer-"); err != nil { //nolint:usetesting // Its account could not enter the test's own folder.
		t.Fatal(err)
	}
	t.Cleanup(func() {
		p.Stop()
		if err := os.RemoveAll(p.dir); err != nil {
			t.Error(err)
		}
	})
	password, _ := database.User.Password()
	users := filepath.Join(p.dir, "users")
	writeErr := os.WriteFile(users, fmt.Appendf(nil, "%q %q\n", database.User.Username(), password), 0o600)
	if p.account, err = unprivileged(p.dir, users); err != nil || writeErr != nil {
		t.Fatal(errors.Join(writeErr, err))
	}
	if p.process, p.port, err = startOnFreePort(p.server); err != nil {
		t.Fatalf("starting PgBouncer: %v", err)
	}
	database.Host = net.JoinHostPort(loopback, p.port)
	p.URL = database.String()
	return p
}

func requirePgBouncer(t testing.TB) string {
	t.Helper()
	for _, name := range []string{"pgbouncer", "/usr/sbin/pgbouncer"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	missing(t, "PgBouncer", `run "apt-get install pgbouncer" or "brew install pgbouncer"`)
	return ""
}

// PgBouncerTracksStatements reports whether the PgBouncer on PATH is 1.21 or later. Debian 12's is not.
func PgBouncerTracksStatements(t testing.TB) bool {
	t.Helper()
	var major, minor int
	out, err := exec.CommandContext(t.Context(), requirePgBouncer(t), "--version").Output()
	if err == nil {
		_, err = fmt.Sscanf(string(out), "PgBouncer %d.%d", &major, &minor)
	}
	if err != nil {
		t.Fatalf("reading PgBouncer's version: %v", err)
	}
	return major > 1 || minor >= 21
}

// Stop kills it, as a crash would. It does nothing to one that is stopped.
func (p *PgBouncerServer) Stop() {
	if p.process != nil {
		p.process.stop()
		p.process = nil
	}
}

// Start brings a stopped one back on its port.
func (p *PgBouncerServer) Start() {
	p.t.Helper()
	var err error
	if p.process, err = p.server(p.port).start(); err != nil {
		p.t.Fatalf("restarting PgBouncer: %v", err)
	}
}

func (p *PgBouncerServer) server(port string) service {
	const form = "[databases]\n* = %s\n[pgbouncer]\nlisten_addr = %s\nlisten_port = %s\nunix_socket_dir =\nauth_type = md5\nauth_file = users\n%s"
	file := filepath.Join(p.dir, "pgbouncer.ini")
	writeErr := os.WriteFile(file, fmt.Appendf(nil, form, p.backend, loopback, port, p.settings), 0o600)
	if _, err := unprivileged(file); err != nil || writeErr != nil {
		p.t.Fatal(errors.Join(writeErr, err))
	}
	cmd := exec.CommandContext(context.Background(), p.path, file)
	cmd.Dir, cmd.SysProcAttr = p.dir, new(p.account)
	return service{cmd: cmd, readyText: "process up", stopSignal: syscall.SIGKILL}
}
