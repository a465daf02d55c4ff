package upstream

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	// startTimeout leaves a package runner the time to download the server.
	startTimeout = 2 * time.Minute
	// firstTimeout is how long a program may be silent before the probe is taken to have hung it.
	firstTimeout = 30 * time.Second
	// newestRevision leaves the choice to the SDK.
	newestRevision = ""
	// initializeRevision is the last revision of the protocol that begins with initialize.
	initializeRevision = "2025-11-25"
)

// link is one connection to a server that has been greeted.
type link struct {
	*mcp.ClientSession
	wire *wire
	// lossKnown is set once the loss of its session has been told, or is waiting to be.
	lossKnown atomic.Bool
}

// greet begins with server/discover, unless revision is one from before there was any.
func (s *Server) greet(ctx context.Context, transport mcp.Transport, revision string, within time.Duration, adapt mcp.Middleware) (*link, error) {
	options := &mcp.ClientOptions{
		// No roots, sampling or elicitation: each would be a way round the gate.
		Capabilities: &mcp.ClientCapabilities{},
		// The SDK would otherwise repeat a call, and a permit is good for one.
		MultiRoundTrip:              &mcp.MultiRoundTripOptions{Disabled: true},
		ProgressNotificationHandler: s.onProgress,
	}
	if !s.Remote() {
		options.ToolListChangedHandler = s.onChange
	}
	client := mcp.NewClient(s.self(), options)
	client.AddSendingMiddleware(adapt, listAfresh)
	ctx, cancel := context.WithTimeout(ctx, within)
	defer cancel()
	l := &link{wire: &wire{transport: transport, shared: !s.Remote()}}
	var err error
	l.ClientSession, err = client.Connect(ctx, l.wire, &mcp.ClientSessionOptions{ProtocolVersion: revision})
	return l, err
}

// listAfresh keeps the SDK from answering with an earlier list of tools, for as long as the server
// said that it may. That would let the server choose when a change is noticed.
func listAfresh(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		result, err := next(ctx, method, request)
		if list, ok := result.(*mcp.ListToolsResult); ok && err == nil {
			list.TTLMs = 0
		}
		return result, err
	}
}

func (s *Server) self() *mcp.Implementation {
	return &mcp.Implementation{Name: "andon", Version: s.config.Version}
}

// startProgram starts the server's program, and again if server/discover was too much for it. Older
// servers exit on that request, or stop answering. Silence is borne for a while, since it may
// be that of a package runner in the middle of a download.
func (s *Server) startProgram(ctx context.Context) error {
	err := s.tryProgram(ctx, newestRevision, cmp.Or(s.config.firstTimeout, firstTimeout))
	if _, started := errors.AsType[notAServerError](err); !started || ctx.Err() != nil {
		return err
	}
	s.logf("%s did not answer the newest greeting, so it is started again with an older one", s.label)
	err = s.tryProgram(ctx, initializeRevision, startTimeout)
	if _, refused := errors.AsType[*jsonrpc.Error](err); refused && ctx.Err() == nil {
		// It speaks only the newest revision, and was slow to start.
		return s.tryProgram(ctx, newestRevision, startTimeout)
	}
	return err
}

// notAServerError is that of a program which started, and could not be greeted.
type notAServerError struct{ error }

func (e notAServerError) Unwrap() error { return e.error }

func (s *Server) tryProgram(ctx context.Context, revision string, within time.Duration) error {
	process, err := startProcess(s.config)
	if err != nil {
		return fmt.Errorf("cannot start the MCP server: %w", err)
	}
	l, err := s.greet(ctx, &mcp.IOTransport{Reader: process.messages, Writer: process.input}, revision, within, boundedProbe(s.self()))
	if err != nil {
		process.end()
		if exit := process.Wait(); exit != nil {
			err = fmt.Errorf("%w (%w)", err, exit)
		}
		return notAServerError{fmt.Errorf("%s did not answer like an MCP server on standard input and output: %w", s.label, err)}
	}
	s.link.Store(l)
	s.end = func() {
		process.end()
		<-s.done
		_ = l.Close()
	}
	go func() {
		_ = l.Wait()
		process.end()
		close(s.done)
	}()
	return nil
}

func (s *Server) logf(format string, args ...any) {
	_, _ = io.WriteString(s.config.Stderr, "andon: "+fmt.Sprintf(format, args...)+"\n") // A log cannot report its own failure.
}
