package lab

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"regexp"
	"syscall"
	"time"

	"github.com/prometheus/procfs"
)

const (
	// AnyPort is a loopback address whose port the system picks.
	AnyPort = "127.0.0.1:0"

	startTimeout = 2 * time.Minute
	stopTimeout  = 20 * time.Second
)

// Process is a program that runs until its lab closes.
type Process struct {
	kind, log string
	cmd       *exec.Cmd
	exited    chan struct{}
}

// Start runs a program, and waits until its output matches the pattern ready. It returns the pattern's groups.
func (l *Lab) Start(ctx context.Context, kind, ready string, cmd *exec.Cmd) (*Process, []string, error) {
	log, err := os.CreateTemp(l.Dir, "*.log")
	if err != nil {
		return nil, nil, err
	}
	defer func() { _ = log.Close() }() // The program has its own copy.
	cmd.Stdout, cmd.Stderr = log, log
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	// An interrupt reaches only the benchmark, which stops its programs in order. If it dies, so do they.
	cmd.SysProcAttr.Setpgid, cmd.SysProcAttr.Pdeathsig = true, syscall.SIGQUIT
	cmd.Cancel = nil
	if err := cmd.Start(); err != nil {
		return nil, nil, err
	}
	p := &Process{kind: kind, log: log.Name(), cmd: cmd, exited: make(chan struct{})}
	go func() {
		_ = cmd.Wait() // It is ended by a signal, so its status says nothing.
		close(p.exited)
	}()
	l.processes = append(l.processes, p)
	l.Defer(func() error { p.Stop(); return nil })

	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	for pattern := regexp.MustCompile(ready); ; {
		if match := pattern.FindStringSubmatch(p.output()); match != nil {
			return p, match[1:], nil
		}
		select {
		case <-time.After(20 * time.Millisecond):
		case <-p.exited:
			return nil, nil, fmt.Errorf("%s ended before it was ready:\n%s", cmd.Path, p.output())
		case <-ctx.Done():
			return nil, nil, fmt.Errorf("waiting for %s: %w\n%s", cmd.Path, ctx.Err(), p.output())
		}
	}
}

func (p *Process) output() string {
	output, err := os.ReadFile(p.log)
	if err != nil {
		return err.Error()
	}
	return string(output)
}

// Stop returns once the program has ended.
func (p *Process) Stop() {
	_ = p.cmd.Process.Signal(syscall.SIGINT) // This fails only if it has ended already.
	select {
	case <-p.exited:
	case <-time.After(stopTimeout):
		_ = p.cmd.Process.Kill()
		<-p.exited
	}
}

// Resident returns the bytes of memory that the program holds.
func (p *Process) Resident() (int, error) {
	proc, err := procfs.NewProc(p.cmd.Process.Pid)
	if err != nil {
		return 0, err
	}
	stat, err := proc.Stat()
	return stat.ResidentMemory(), err
}

// StartRedis returns the URL of a new Redis.
func (l *Lab) StartRedis(ctx context.Context) (string, error) {
	port, err := freePort(ctx)
	if err != nil {
		return "", err
	}
	_, _, err = l.Start(ctx, Redis, "Ready to accept connections",
		exec.CommandContext(ctx, "redis-server", "--bind", "127.0.0.1", "--port", port, "--dir", l.Dir, "--save", ""))
	return "redis://127.0.0.1:" + port, err
}

func freePort(ctx context.Context) (string, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", AnyPort)
	if err != nil {
		return "", err
	}
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	return port, listener.Close()
}
