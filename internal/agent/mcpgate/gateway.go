// Package mcpgate stands between an MCP host and an MCP server, and lets a tool be called only
// with a claimed permit. It reaches Andon only through the client.
package mcpgate

import (
	"cmp"
	"context"
	"errors"
	"io"
	"log"
	"slices"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/agent/upstream"
	"github.com/andon/andon/internal/base/plaintext"
)

const (
	defaultKeepAlive = 5 * time.Second
	// nameLength is how much of a server's own name goes into the task of its run.
	nameLength = 60
)

// Config says what to stand in front of, and in which run.
type Config struct {
	Upstream upstream.Config
	// Prefix goes before each tool's name, to keep apart servers that share a policy.
	Prefix string
	// TrustErrors takes an error from the server as proof that nothing happened, even for an outside effect.
	TrustErrors bool

	ServerURL string
	// RunID and CredentialFile are those of the worker's run, where there is a worker.
	RunID, CredentialFile string
	// Token, a worker's, is otherwise used to start the run that Start describes.
	Token string
	Start client.RunStartInput

	// KeepAlive is how often a call that waits reports progress. Zero is five seconds.
	KeepAlive time.Duration
	Log       *log.Logger
}

type gateway struct {
	Config
	run      *run
	upstream *upstream.Server
	tools    *toolFilter
	// pause is the stop that calls are waiting through, or nil. pauses counts them all.
	pause  atomic.Pointer[client.StopContext]
	pauses atomic.Int64
}

// Serve answers a host until it hangs up or ctx ends. Before it returns, each call under way has
// its receipt and the upstream server has gone.
func Serve(ctx context.Context, config Config, host mcp.Transport) (err error) {
	g := &gateway{Config: config}
	g.KeepAlive = cmp.Or(g.KeepAlive, defaultKeepAlive)
	if g.run, err = newRun(ctx, config, g.onPause); err != nil {
		return err
	}
	g.Upstream.Secrets = slices.Concat(g.Upstream.Secrets, g.run.secrets)
	if g.upstream, err = upstream.Start(ctx, g.Upstream); err != nil {
		return err
	}
	defer g.upstream.Close()
	// The run starts last, so that a mistake in the command leaves none behind.
	if err := g.run.start(ctx, "Use the tools of "+plaintext.Clip(g.upstream.Name(), nameLength)); err != nil {
		return err
	}
	defer g.run.finish(context.WithoutCancel(ctx))

	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	server := mcp.NewServer(&mcp.Implementation{Name: "andon", Version: g.Upstream.Version}, &mcp.ServerOptions{
		Instructions: g.upstream.Instructions(),
		Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{ListChanged: true}},
		// What is listed depends on the run.
		SetCacheable: func(_ context.Context, _ mcp.Request, cache *mcp.Cacheable) { cache.CacheScope = "private" },
	})
	g.tools = &toolFilter{gateway: g, server: server}
	if err := g.tools.open(ctx); err != nil {
		return err
	}
	server.AddReceivingMiddleware(endingWith(ctx), g.tools.middleware)
	go g.follow(ctx)
	err = server.Run(ctx, host)
	if hungUp := errors.Is(err, syscall.EPIPE) || errors.Is(err, io.ErrClosedPipe); hungUp || ctx.Err() != nil {
		return nil
	}
	return err
}

// endingWith cancels requests when serving ends. The SDK would wait for them, and so for a person.
func endingWith(serving context.Context) mcp.Middleware {
	return func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
			ctx, cancel := context.WithCancel(ctx)
			defer cancel()
			defer context.AfterFunc(serving, cancel)()
			return next(ctx, method, request)
		}
	}
}

var errUpstreamGone = errors.New("the MCP server has exited, and must be started again with its gateway")

// follow outlives the server, so that the agent is told why its calls fail.
func (g *gateway) follow(ctx context.Context) {
	for {
		select {
		case <-g.upstream.Changed():
			_ = g.tools.refresh(ctx, true)
		case <-g.upstream.Done():
			if ctx.Err() == nil {
				g.Log.Print(errUpstreamGone)
			}
			return
		case <-ctx.Done():
			return
		}
	}
}

func (g *gateway) onPause(stop client.StopContext) {
	g.pause.Store(&stop)
	g.pauses.Add(1)
	g.Log.Printf("%s Waiting for a person: andon run show %s", plaintext.Line(stop.Message), g.run.id())
}
