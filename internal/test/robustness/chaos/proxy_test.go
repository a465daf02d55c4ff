//go:build unix

package chaos

import (
	"context"
	"io"
	"math/rand/v2"
	"net"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// proxy passes each connection on to one of its targets, and can cut or stall them all.
type proxy struct {
	net.Listener
	mu      sync.Mutex
	targets []string
	// line ends when the connections that were made under it are cut.
	line context.Context
	end  context.CancelFunc
	// flow is locked while nothing may pass.
	flow sync.RWMutex
	// dam is locked while only answers may pass, and dammed counts the requests that wait.
	dam    sync.RWMutex
	dammed atomic.Int32
	ambush atomic.Pointer[ambush]
}

func startProxy(t *testing.T, targets ...string) *proxy {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	p := &proxy{Listener: listener, targets: targets}
	p.mend()
	t.Cleanup(func() {
		p.cut()
		require.NoError(t, listener.Close())
	})
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			p.mu.Lock()
			go p.relay(p.line, conn, p.targets[rand.N(len(p.targets))])
			p.mu.Unlock()
		}
	}()
	return p
}

func (p *proxy) relay(line context.Context, from net.Conn, target string) {
	line, hangUp := context.WithCancel(line)
	defer hangUp()
	context.AfterFunc(line, func() { _ = from.Close() })
	to, err := new(net.Dialer).DialContext(line, "tcp", target)
	if err != nil {
		return
	}
	context.AfterFunc(line, func() { _ = to.Close() })
	listening := &tap{ambush: &p.ambush, attempts: map[string]bool{}}
	go func() {
		defer hangUp()
		_, _ = io.Copy(valve{to, &p.flow, func(request []byte) error {
			p.passDam()
			return listening.sent(request)
		}}, from)
	}()
	_, _ = io.Copy(valve{from, &p.flow, listening.answered}, to)
}

type valve struct {
	to   io.Writer
	flow *sync.RWMutex
	// see may end the connection instead.
	see func([]byte) error
}

func (v valve) Write(p []byte) (int, error) {
	v.flow.RLock()
	defer v.flow.RUnlock()
	if err := v.see(p); err != nil {
		return 0, err
	}
	return v.to.Write(p)
}

// stall holds back every byte and closes nothing, as a network that drops packets does.
func (p *proxy) stall() (mend func()) {
	p.flow.Lock()
	return sync.OnceFunc(p.flow.Unlock)
}

// bunch holds requests back until so many wait, or for a second, and then lets them go at once.
func (p *proxy) bunch(ctx context.Context, requests int32) {
	p.dam.Lock()
	defer p.dam.Unlock()
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	for p.dammed.Load() < requests {
		if !breathe(ctx) {
			return
		}
	}
}

func (p *proxy) passDam() {
	p.dammed.Add(1)
	p.dam.RLock()
	defer p.dam.RUnlock()
	p.dammed.Add(-1)
}

// point sends new connections elsewhere, as a change of a DNS name does.
func (p *proxy) point(targets ...string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.targets = targets
}

func (p *proxy) url() string { return "http://" + p.Addr().String() }

// cut ends every connection, and refuses new ones until it is mended.
func (p *proxy) cut() (mend func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.end()
	return p.mend
}

func (p *proxy) mend() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.line, p.end = context.WithCancel(context.Background())
}
