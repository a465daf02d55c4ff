package lab

import (
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"syscall"

	_ "github.com/jackc/pgx/v5/stdlib" // Registers the "pgx" driver.
)

// cluster is the one PostgreSQL server that Andon and its peers share.
type cluster struct {
	port, password string
	admin          *sql.DB
}

func (c *cluster) url(database string) string {
	return fmt.Sprintf("postgres://bench:%s@127.0.0.1:%s/%s?sslmode=disable", c.password, c.port, database)
}

// StartPostgres starts a server that syncs each commit, and returns its version.
func (l *Lab) StartPostgres(ctx context.Context) (version string, err error) {
	bin, err := postgresFolder()
	if err != nil {
		return "", err
	}
	// The lab's own folder is closed to the account that PostgreSQL may run as.
	dir, err := os.MkdirTemp("", "andon-bench-postgres-")
	if err != nil {
		return "", err
	}
	l.Defer(func() error { return os.RemoveAll(dir) })
	c := &cluster{password: rand.Text()}
	passwordFile := filepath.Join(dir, "password")
	if err := os.WriteFile(passwordFile, []byte(c.password), 0o600); err != nil {
		return "", err
	}
	account, err := handOver(dir, passwordFile)
	if err != nil {
		return "", err
	}
	command := func(program string, args ...string) *exec.Cmd {
		cmd := exec.CommandContext(ctx, filepath.Join(bin, program), args...)
		cmd.Dir, cmd.Env, cmd.SysProcAttr = dir, []string{"LC_ALL=C"}, &syscall.SysProcAttr{Credential: account}
		return cmd
	}
	initdb := command("initdb", "-D", "data", "-U", "bench", "--pwfile=password", "--auth=password", "--encoding=UTF8", "--no-sync")
	if out, err := initdb.CombinedOutput(); err != nil {
		return "", fmt.Errorf("initdb: %w\n%s", err, out)
	}
	if c.port, err = freePort(ctx); err != nil {
		return "", err
	}
	server := command("postgres", "-D", "data", "-h", "127.0.0.1", "-p", c.port, "--unix_socket_directories=",
		"--fsync=on", "--synchronous_commit=on", "--shared_buffers=512MB", "--max_connections=300", "--max_wal_size=4GB")
	if _, _, err := l.Start(ctx, Postgres, "ready to accept connections", server); err != nil {
		return "", err
	}
	if c.admin, err = sql.Open("pgx", c.url("postgres")); err != nil {
		return "", err
	}
	l.Defer(c.admin.Close)
	l.cluster = c
	err = c.admin.QueryRowContext(ctx, "SHOW server_version").Scan(&version)
	return version, err
}

// postgresFolder finds the server's programs, which Debian keeps off the PATH.
func postgresFolder() (string, error) {
	if path, err := exec.LookPath("initdb"); err == nil {
		return filepath.Dir(path), nil
	}
	if found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb"); len(found) > 0 {
		return filepath.Dir(found[len(found)-1]), nil
	}
	return "", errors.New(`PostgreSQL is not installed; run "apt-get install postgresql", or pass -store sqlite`)
}

// handOver gives the paths to the account "nobody", if this is root, since PostgreSQL refuses to run as root.
func handOver(paths ...string) (account *syscall.Credential, err error) {
	if os.Geteuid() != 0 {
		return nil, nil
	}
	nobody, err := user.Lookup("nobody")
	if err != nil {
		return nil, err
	}
	uid, _ := strconv.Atoi(nobody.Uid) // Both are numbers on Linux.
	gid, _ := strconv.Atoi(nobody.Gid)
	for _, path := range paths {
		err = errors.Join(err, os.Chown(path, uid, gid))
	}
	return &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}, err
}
