package testenv

import (
	"context"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// RedisServer is a Redis server that belongs to one test. Call its methods from that
// test's goroutine.
type RedisServer struct {
	// URL stays the same across Stop and Start.
	URL string

	t               testing.TB
	path, dir, port string
	configure       func(port string) string
	process         *process
}

// Redis starts a server, which is stopped when the test ends.
func Redis(t testing.TB) *RedisServer {
	t.Helper()
	return RedisWith(t, func(port string) string { return "port " + port })
}

// RedisWith starts a server from the configuration file that configure writes, which must have it listen
// on the port. It is a Sentinel if the file has it monitor another.
func RedisWith(t testing.TB, configure func(port string) string) *RedisServer {
	t.Helper()
	path, err := exec.LookPath("redis-server")
	if err != nil {
		missing(t, "Redis", `run "apt-get install redis-server" or "brew install redis"`)
	}
	r := &RedisServer{t: t, path: path, dir: t.TempDir(), configure: configure}
	if r.process, r.port, err = startOnFreePort(r.server); err != nil {
		t.Fatalf("starting Redis: %v", err)
	}
	t.Cleanup(r.Stop)
	r.URL = "redis://" + net.JoinHostPort(loopback, r.port)
	return r
}

// Stop kills the server, as a crash would, and its data is lost. It does nothing to a
// server that is stopped.
func (r *RedisServer) Stop() {
	if r.process != nil {
		r.process.stop()
		r.process = nil
	}
}

// Start brings a stopped server back on its port. It does nothing to one that is running.
func (r *RedisServer) Start() {
	r.t.Helper()
	if r.process != nil {
		return
	}
	var err error
	if r.process, err = r.server(r.port).start(); err != nil {
		r.t.Fatalf("restarting Redis: %v", err)
	}
}

func (r *RedisServer) server(port string) service {
	config, file := r.configure(port), filepath.Join(r.dir, "redis.conf")
	if err := os.WriteFile(file, []byte(config+"\n"), 0o600); err != nil {
		r.t.Fatal(err)
	}
	args, ready := []string{"--save", "", "--appendonly", "no"}, "Ready to accept connections"
	if strings.Contains(config, "sentinel monitor") {
		args, ready = []string{"--sentinel"}, "+monitor"
	}
	return service{
		cmd:        exec.CommandContext(context.Background(), r.path, append([]string{file, "--bind", loopback, "--dir", r.dir}, args...)...),
		readyText:  ready,
		stopSignal: syscall.SIGKILL,
	}
}
