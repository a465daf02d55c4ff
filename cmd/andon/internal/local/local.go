// Package local is the data folder as this machine's users meet it: their commands find a running
// server or demo through it, and [Exposure] says which of them could read its secrets.
//
// The running process keeps its address and an owner secret in a private file, and holds a
// lock beside it. Only a locked file counts, so the secret is never sent to whatever takes
// over the address of a server that was killed.
package local

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/andon/andon/internal/base/atomicfile"
)

// Kind is what publishes an endpoint. One of each can be published at a time.
type Kind string

// The kinds, in the order in which [Find] prefers them.
const (
	Server Kind = "server"
	Demo   Kind = "demo"
)

// lockWait outlasts a command's brief look at the lock.
const lockWait = 500 * time.Millisecond

// ErrTaken means that another live process has published an endpoint of this kind.
var ErrTaken = errors.New("another one is already running from this folder")

// Endpoint is a server's address and the secret that may be sent there, and only there.
type Endpoint struct {
	URL   string `json:"url"`
	Token string `json:"token"`
}

const defaultName = ".andon"

// DefaultDir returns the default data folder.
func DefaultDir() (string, error) {
	home, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("cannot find the default data folder: %w", err)
	}
	return filepath.Join(home, defaultName), nil
}

// NewToken returns a secret that a server accepts as an owner's.
func NewToken() string { return "andon_local_" + rand.Text() }

// URL returns the address at which this machine reaches a TCP listener.
func URL(listener net.Listener) string {
	address := listener.Addr().String()
	if parsed, err := netip.ParseAddrPort(address); err == nil && parsed.Addr().IsUnspecified() {
		address = fmt.Sprintf("127.0.0.1:%d", parsed.Port())
	}
	return "http://" + address
}

// Publication is an endpoint that can be found until it is closed.
type Publication struct {
	Endpoint
	kind Kind
	path string
	lock *flock.Flock
}

// Publish announces url in dir. A server keeps its token from one start to the next, so that
// its workers ride out a restart; a demo always gets a new one.
func Publish(ctx context.Context, dir string, kind Kind, url string) (*Publication, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	p := &Publication{Endpoint: Endpoint{URL: url, Token: NewToken()}, kind: kind, path: kind.file(dir), lock: kind.lock(dir)}
	waiting, cancel := context.WithTimeout(ctx, lockWait)
	defer cancel()
	if _, err := p.lock.TryLockContext(waiting, lockWait/50); errors.Is(err, context.DeadlineExceeded) {
		return nil, ErrTaken
	} else if err != nil {
		return nil, err
	}
	if earlier, err := read(p.path); err == nil && kind == Server {
		p.Token = earlier.Token
	}
	encoded, _ := json.Marshal(p.Endpoint) // Strings always encode.
	if err := atomicfile.Write(p.path, append(encoded, '\n'), 0o600); err != nil {
		return nil, errors.Join(err, p.lock.Close())
	}
	return p, nil
}

// Close withdraws the endpoint.
func (p *Publication) Close() error {
	var err error
	if p.kind == Demo {
		err = os.Remove(p.path)
	}
	return errors.Join(err, p.lock.Close())
}

// Find returns the live endpoint in dir that has this URL or, given none, the preferred one.
// It returns the zero endpoint if there is none.
func Find(dir, url string) (Endpoint, error) {
	for _, kind := range []Kind{Server, Demo} {
		lock := kind.lock(dir, flock.SetFlag(os.O_RDONLY))
		free, err := lock.TryRLock()
		if err = errors.Join(err, lock.Close()); free || errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return Endpoint{}, err
		}
		if endpoint, err := read(kind.file(dir)); err != nil || url == "" || endpoint.URL == strings.TrimSuffix(url, "/") {
			return endpoint, err
		}
	}
	return Endpoint{}, nil
}

func read(path string) (Endpoint, error) {
	encoded, err := os.ReadFile(path)
	if err != nil {
		return Endpoint{}, err
	}
	var endpoint Endpoint
	if json.Unmarshal(encoded, &endpoint) != nil || endpoint.URL == "" || endpoint.Token == "" {
		return Endpoint{}, fmt.Errorf("%s is damaged; restart the server to have it written again", path)
	}
	return endpoint, nil
}

func (k Kind) file(dir string) string { return filepath.Join(dir, "local-"+string(k)+".json") }

func (k Kind) lock(dir string, options ...flock.Option) *flock.Flock {
	return flock.New(filepath.Join(dir, "local-"+string(k)+".lock"), options...)
}
