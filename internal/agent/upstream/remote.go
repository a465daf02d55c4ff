package upstream

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// sessionLost is what the first call after a lost session gets in place of being sent.
const sessionLost = "The session with the MCP server was lost, with anything that earlier calls had set up in it. " +
	"This call was not carried out, so nothing happened. Set up again what it relies on, and then call it again."

// remote is what only a server behind Streamable HTTP has.
type remote struct {
	address
	hide func([]byte) []byte
	// renewing lets one caller replace a link that several have found broken.
	renewing sync.Mutex
	// unreported is set from the loss of a session until a call has been told of it.
	unreported atomic.Bool
	// retiring counts the old links whose calls are still under way.
	retiring sync.WaitGroup
}

func (s *Server) startRemote(ctx context.Context) error {
	parsed, err := parseAddress(s.config)
	if err != nil {
		return err
	}
	// The path and the query are left out, since some servers put a key there.
	s.label, s.remote = parsed.url.Host, &remote{address: parsed, hide: parsed.hider()}
	if err := s.dial(ctx); err != nil {
		return fmt.Errorf("%s did not answer like an MCP server over Streamable HTTP: %w", s.label, err)
	}
	s.end = func() {
		s.remote.renewing.Lock()
		defer s.remote.renewing.Unlock()
		_ = s.link.Load().Close() // A session that cannot be ended is left to expire.
		s.remote.retiring.Wait()
		close(s.done)
	}
	return nil
}

func (s *Server) dial(ctx context.Context) error {
	carrier := &courier{header: s.remote.header, hide: s.remote.hide}
	// The stream of a server's own messages is not opened: proxies cut it, and then a change would go unseen.
	transport := &mcp.StreamableClientTransport{Endpoint: s.remote.url.String(), HTTPClient: carrier.client(), DisableStandaloneSSE: true}
	l, err := s.greet(ctx, transport, newestRevision, listTimeout, carrier.noteRevision)
	if err != nil {
		return s.plain(err)
	}
	carrier.revision.Store(&l.InitializeResult().ProtocolVersion)
	s.link.Store(l)
	return nil
}

// linkIsOver reports whether an error may be mended by greeting the server again. Many servers
// answer a session that they do not know with 400, where the protocol says 404.
func linkIsOver(err error) bool {
	if rejected, ok := errors.AsType[*deliveryError](err); ok {
		return rejected.status == http.StatusNotFound || rejected.status == http.StatusBadRequest
	}
	return errors.Is(err, mcp.ErrConnectionClosed)
}

// renew replaces a link that is over, unless another caller has. It sends none of its calls again.
func (s *Server) renew(ctx context.Context, old *link) error {
	s.remote.renewing.Lock()
	defer s.remote.renewing.Unlock()
	if s.link.Load() != old || ctx.Err() != nil {
		return ctx.Err()
	}
	if old.wire.SessionID() != "" && !old.lossKnown.Swap(true) {
		s.remote.unreported.Store(true)
	}
	if err := s.dial(ctx); err != nil {
		return err
	}
	s.logf("the connection to %s was lost, and a new one has begun", s.label)
	s.remote.retiring.Go(func() { _ = old.Close() })
	return nil
}

// plain takes from an error the SDK's layers, and the URL that they repeat.
func (s *Server) plain(err error) error {
	if s.remote == nil || err == nil {
		return err
	}
	if undelivered, ok := errors.AsType[*deliveryError](err); ok {
		return undelivered
	}
	if wrapper, ok := errors.AsType[*url.Error](err); ok {
		return wrapper.Err
	}
	return errors.New(strings.ReplaceAll(string(s.remote.hide([]byte(err.Error()))), s.remote.url.String(), s.label))
}
