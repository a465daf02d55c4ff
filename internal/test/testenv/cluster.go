package testenv

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"

	_ "github.com/lib/pq" // Registers the "postgres" driver.
)

const superuser = "andon"

// postgresVariable names the folder of another PostgreSQL's initdb and postgres, for the tests to use.
const postgresVariable = "TESTENV_POSTGRES_BIN"

// cluster is a PostgreSQL server with a temporary folder of its own.
type cluster struct {
	bin, dir       string
	port, password string
	// durable has each commit written out before it is acknowledged. The machine itself does not crash, so none is synced.
	durable bool
	account syscall.SysProcAttr
	process *process
	admin   *sql.DB
}

// findPostgres returns the folder that holds PostgreSQL's server programs, which most
// packages keep off the PATH.
func findPostgres() (string, bool) {
	if folder := os.Getenv(postgresVariable); folder != "" {
		return folder, true // If it is wrong, the tests fail, and do not fall back to another version.
	}
	var folders []string
	if path, err := exec.LookPath("initdb"); err == nil {
		// A link's own folder may lack the other programs.
		if target, err := filepath.EvalSymlinks(path); err == nil {
			folders = append(folders, filepath.Dir(target))
		}
	}
	if out, err := exec.CommandContext(context.Background(), "pg_config", "--bindir").Output(); err == nil {
		folders = append(folders, strings.TrimSpace(string(out)))
	}
	for _, pattern := range []string{
		"/usr/lib/postgresql/*/bin",
		"/opt/homebrew/opt/postgresql*/bin",
		"/usr/local/opt/postgresql*/bin",
		"/home/linuxbrew/.linuxbrew/opt/postgresql*/bin",
	} {
		versions, _ := filepath.Glob(pattern) // Only a malformed pattern is an error.
		slices.Reverse(versions)
		folders = append(folders, versions...)
	}
	for _, folder := range folders {
		_, initdbErr := exec.LookPath(filepath.Join(folder, "initdb"))
		_, serverErr := exec.LookPath(filepath.Join(folder, "postgres"))
		if initdbErr == nil && serverErr == nil {
			return folder, true
		}
	}
	return "", false
}

func startCluster(bin string, durable bool) (*cluster, error) {
	dir, err := os.MkdirTemp("", "andon-postgres-")
	if err != nil {
		return nil, err
	}
	c := &cluster{bin: bin, dir: dir, password: rand.Text(), durable: durable}
	if err := c.start(); err != nil {
		return nil, errors.Join(err, c.close())
	}
	return c, nil
}

func (c *cluster) start() error {
	// Without a password, any local user could run programs as the server's account.
	passwordFile := filepath.Join(c.dir, "password")
	err := os.WriteFile(passwordFile, []byte(c.password), 0o600)
	if err != nil {
		return err
	}
	if c.account, err = unprivileged(c.dir, passwordFile); err != nil {
		return err
	}
	// The password is random, so it needs none of the slow hashing that the default would do for each connection.
	initdb := c.command("initdb", "--pgdata=data", "--username="+superuser, "--pwfile="+passwordFile,
		"--auth=md5", "--encoding=UTF8", "--locale=C", "--no-sync")
	if out, err := initdb.CombinedOutput(); err != nil {
		return fmt.Errorf("initdb: %w\n%s", err, out)
	}
	if c.process, c.port, err = startOnFreePort(c.server); err != nil {
		return err
	}
	return c.connect()
}

// connect opens the superuser's pool, in place of any earlier one.
func (c *cluster) connect() (err error) {
	if c.admin != nil {
		if err := c.admin.Close(); err != nil {
			return err
		}
	}
	c.admin, err = sql.Open("postgres", c.url("postgres"))
	return err
}

func (c *cluster) server(port string) service {
	return service{
		cmd: c.command("postgres", "-D", "data", "-h", loopback, "-p", port,
			"--unix_socket_directories=", "--logging_collector=off", "--max_connections=400",
			"--fsync=off", "--synchronous_commit="+strconv.FormatBool(c.durable), "--full_page_writes=off"),
		readyText:  "database system is ready to accept", // A standby goes on differently.
		stopSignal: syscall.SIGQUIT,                      // Unlike SIGKILL, this lets it free its shared memory.
	}
}

func (c *cluster) command(program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(context.Background(), filepath.Join(c.bin, program), args...)
	cmd.Dir = c.dir
	cmd.Env = append(os.Environ(), "LC_ALL=C") // Readiness is read from an English log.
	cmd.SysProcAttr = new(c.account)
	return cmd
}

func (c *cluster) url(database string) string {
	u := url.URL{
		Scheme:   "postgres",
		User:     url.UserPassword(superuser, c.password),
		Host:     net.JoinHostPort(loopback, c.port),
		Path:     database,
		RawQuery: "sslmode=disable",
	}
	return u.String()
}

func (c *cluster) close() error {
	var err error
	if c.admin != nil {
		err = c.admin.Close()
	}
	if c.process != nil {
		c.process.stop()
	}
	return errors.Join(err, os.RemoveAll(c.dir))
}
