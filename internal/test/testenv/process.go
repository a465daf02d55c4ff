package testenv

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"os/exec"
	"runtime"
	"strconv"
	"sync"
	"syscall"
	"time"
)

const (
	loopback     = "127.0.0.1"
	startTimeout = time.Minute
	stopTimeout  = 10 * time.Second

	// Ports come from below the range that systems give to outgoing connections, so
	// that a stopped service finds its port still free when it starts again.
	firstPort    = 20000
	portCount    = 12000
	portAttempts = 5
)

// service describes a program that runs until it is told to stop.
type service struct {
	cmd *exec.Cmd
	// readyText appears in its output once it accepts connections.
	readyText string
	// stopSignal ends it at once. On Linux it is also sent if the test process dies.
	stopSignal syscall.Signal
}

// process is a service that has become ready.
type process struct {
	service
	exited chan struct{}
}

// start runs the service and waits until it is ready. An error quotes its output.
func (s service) start() (*process, error) {
	output := &startupLog{readyText: []byte(s.readyText), ready: make(chan struct{})}
	s.cmd.Stdout, s.cmd.Stderr = output, output
	s.cmd.WaitDelay = stopTimeout
	signalOnParentDeath(s.cmd, s.stopSignal)

	p := &process{service: s, exited: make(chan struct{})}
	started := make(chan error)
	go func() {
		// Linux takes the end of the thread that forked for the death of the parent.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		defer close(p.exited)
		err := s.cmd.Start()
		started <- err
		if err == nil {
			_ = s.cmd.Wait() // It is ended by a signal, so its status says nothing.
		}
	}()
	if err := <-started; err != nil {
		return nil, err
	}

	select {
	case <-output.ready:
		return p, nil
	case <-p.exited:
		return nil, fmt.Errorf("%s ended before it was ready:\n%s", s.cmd.Path, output)
	case <-time.After(startTimeout):
		p.stop()
		return nil, fmt.Errorf("%s was not ready within %s:\n%s", s.cmd.Path, startTimeout, output)
	}
}

// stop returns once the process has ended.
func (p *process) stop() {
	if p.cmd.Process.Signal(p.stopSignal) == nil {
		select {
		case <-p.exited:
		case <-time.After(stopTimeout):
		}
	}
	_ = p.cmd.Process.Kill() // This fails only if it has ended already.
	<-p.exited
}

// startOnFreePort starts a service and returns its port. Another process can take a port
// between the check and the start, so it tries a few.
func startOnFreePort(describe func(port string) service) (*process, string, error) {
	var failures []error
	for range portAttempts {
		port := strconv.Itoa(firstPort + rand.N(portCount))
		if err := checkFree(port); err != nil {
			failures = append(failures, err)
			continue
		}
		p, err := describe(port).start()
		if err == nil {
			return p, port, nil
		}
		failures = append(failures, err)
	}
	return nil, "", errors.Join(failures...)
}

func checkFree(port string) error {
	listener, err := new(net.ListenConfig).Listen(context.Background(), "tcp", net.JoinHostPort(loopback, port))
	if err != nil {
		return err
	}
	return listener.Close()
}

// startupLog keeps a service's output until readyText appears, and discards the rest.
type startupLog struct {
	readyText []byte
	ready     chan struct{}

	mu   sync.Mutex
	text []byte
}

func (l *startupLog) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	select {
	case <-l.ready:
	default:
		l.text = append(l.text, p...)
		if bytes.Contains(l.text, l.readyText) {
			close(l.ready)
		}
	}
	return len(p), nil
}

func (l *startupLog) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return string(l.text)
}
