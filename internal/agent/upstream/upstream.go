// Package upstream runs an MCP server as a child process, or reaches one over Streamable HTTP, and
// calls its tools so that what became of each call is known as well as it can be. It gates nothing:
// its callers do.
package upstream

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/andon/andon/internal/agent/wall"
)

const (
	listTimeout = 30 * time.Second
	// maxPages ends a list whose cursors go round in a circle.
	maxPages = 1000
)

// Config says how to start a server.
type Config struct {
	// Command is a program that speaks MCP on standard input and output, and its arguments. Or it is
	// a remote server's URL, followed by any --bearer-env VARIABLE and --header-env HEADER=VARIABLE.
	Command []string
	// Environ is the program's environment, less every ANDON_ variable, any that holds one of Secrets
	// and those that Withheld names. A remote server's credentials are read from it.
	Environ           []string
	Secrets, Withheld []string
	// Wall, if set, is what the program starts inside.
	Wall *wall.Wall
	// Stderr receives the program's own, and the lines of its output that are not messages, with its
	// secrets masked. It may be nil.
	Stderr io.Writer
	// Version is Andon's, as told to the server.
	Version string

	// firstTimeout and quotedGrace are set only by tests.
	firstTimeout, quotedGrace time.Duration
}

// Server is a running MCP server. It is safe for concurrent use.
type Server struct {
	config Config
	// label is the program's name, or the remote server's host.
	label string
	// link is replaced only for a remote server.
	link atomic.Pointer[link]
	// remote is nil for a program.
	remote  *remote
	changed chan struct{}
	// progress holds a func(Progress) for each call under way, by its token.
	progress sync.Map

	// open ends at Close, and takes the requests under way with it.
	open  context.Context
	close func()
	// end returns once the server has gone, and done is closed.
	end  func()
	done chan struct{}
}

// Start starts or reaches a server, and greets it. The server outlives ctx, until [Server.Close].
func Start(ctx context.Context, config Config) (*Server, error) {
	if len(config.Command) == 0 {
		return nil, errors.New("name the command that starts the MCP server")
	}
	config.Stderr = &lockedWriter{to: cmp.Or(config.Stderr, io.Discard)}
	s := &Server{config: config, label: config.Command[0], changed: make(chan struct{}, 1), done: make(chan struct{})}
	start := s.startProgram
	if IsRemote(config.Command) {
		start = s.startRemote
	}
	if err := start(ctx); err != nil {
		return nil, err
	}
	open, abandon := context.WithCancel(context.WithoutCancel(ctx))
	s.open, s.close = open, sync.OnceFunc(func() {
		defer abandon()
		if s.Remote() { // A program has its last moments to answer.
			abandon()
		}
		s.end()
	})
	return s, nil
}

// Remote reports whether the server is reached over HTTP. Such a server is not heard when its tools
// change, and only [Server.Tools] replaces a session that it has lost, so list them before each call.
func (s *Server) Remote() bool { return s.remote != nil }

// whileOpen returns a context that also ends when the server is closed.
func (s *Server) whileOpen(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	stop := context.AfterFunc(s.open, cancel)
	return ctx, func() {
		stop()
		cancel()
	}
}

func (s *Server) onChange(context.Context, *mcp.ToolListChangedRequest) {
	select {
	case s.changed <- struct{}{}:
	default:
	}
}

// Changed receives when the server has said that its tools changed. It is for one receiver,
// and changes that come close together may be told as one.
func (s *Server) Changed() <-chan struct{} { return s.changed }

// Done is closed once a program has gone, with all that it started, or a remote server has been closed.
func (s *Server) Done() <-chan struct{} { return s.done }

// Close ends a program and all that it started, or a remote server's session. The answers to calls under way are lost.
func (s *Server) Close() { s.close() }

// Label returns the program's name or the remote server's host, which is fit for a log.
func (s *Server) Label() string { return s.label }

// Name returns what the server calls itself, or else its label.
func (s *Server) Name() string {
	if about := s.link.Load().InitializeResult().ServerInfo; about != nil && about.Name != "" {
		return about.Name
	}
	return s.label
}

// Instructions returns what the server says about using its tools.
func (s *Server) Instructions() string { return s.link.Load().InitializeResult().Instructions }

// Tools lists all of the server's tools. Their names are distinct; all else is the server's
// own word, and unchecked.
func (s *Server) Tools(ctx context.Context) ([]*mcp.Tool, error) {
	ctx, stop := s.whileOpen(ctx)
	defer stop()
	ctx, cancel := context.WithTimeout(ctx, listTimeout)
	defer cancel()
	current := s.link.Load()
	tools, err := current.tools(ctx)
	if s.Remote() && linkIsOver(err) {
		if err = s.renew(ctx, current); err == nil {
			tools, err = s.link.Load().tools(ctx)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("%s did not list its tools: %w", s.label, s.plain(err))
	}
	return tools, nil
}

func (l *link) tools(ctx context.Context) ([]*mcp.Tool, error) {
	var tools []*mcp.Tool
	named, cursor := map[string]bool{}, ""
	for range maxPages {
		page, err := l.ListTools(ctx, &mcp.ListToolsParams{Cursor: cursor})
		if err != nil {
			return nil, err
		}
		for _, tool := range page.Tools {
			if named[tool.Name] {
				return nil, fmt.Errorf("it has two tools named %q, so a rule could not tell them apart", tool.Name)
			}
			named[tool.Name] = true
			tools = append(tools, tool)
		}
		if cursor = page.NextCursor; cursor == "" {
			return tools, nil
		}
	}
	return nil, fmt.Errorf("the list has more than %d pages", maxPages)
}
