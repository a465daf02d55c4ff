// Package upstream runs an MCP server as a child process, and calls its tools so that what
// became of each call is known as well as it can be. It gates nothing: its callers do.
package upstream

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/andon/andon/internal/agent/wall"
)

const (
	// startTimeout leaves a package runner the time to download the server.
	startTimeout = 2 * time.Minute
	listTimeout  = 30 * time.Second
	// maxPages ends a list whose cursors go round in a circle.
	maxPages = 1000
)

// Config says how to start a server.
type Config struct {
	// Command is the program and its arguments. It speaks MCP on standard input and output.
	Command []string
	// Environ is its environment, less every ANDON_ variable and any that holds one of Secrets.
	Environ []string
	Secrets []string
	// Wall, if set, is what the server starts inside.
	Wall *wall.Wall
	// Stderr receives the server's own, with its secrets masked. It may be nil.
	Stderr io.Writer
	// Version is Andon's, as told to the server.
	Version string
}

// Server is a running MCP server. It is safe for concurrent use.
type Server struct {
	program string
	environ []string
	process *process
	wire    *wire
	session *mcp.ClientSession
	changed chan struct{}
	// progress holds a func(Progress) for each call under way, by its token.
	progress sync.Map
	done     chan struct{}
}

// Start starts a server and greets it. The server outlives ctx, until [Server.Close].
func Start(ctx context.Context, config Config) (*Server, error) {
	if len(config.Command) == 0 {
		return nil, errors.New("name the command that starts the MCP server")
	}
	process, err := startProcess(config)
	if err != nil {
		return nil, fmt.Errorf("cannot start the MCP server: %w", err)
	}
	s := &Server{
		program: config.Command[0], environ: config.Environ, process: process,
		wire:    &wire{transport: &mcp.IOTransport{Reader: process.output, Writer: process.input}},
		changed: make(chan struct{}, 1), done: make(chan struct{}),
	}
	client := mcp.NewClient(&mcp.Implementation{Name: "andon", Version: config.Version}, &mcp.ClientOptions{
		// No roots, sampling or elicitation: each would be a way round the gate.
		Capabilities: &mcp.ClientCapabilities{},
		// The SDK would otherwise repeat a call, and a permit is good for one.
		MultiRoundTrip:              &mcp.MultiRoundTripOptions{Disabled: true},
		ToolListChangedHandler:      s.onChange,
		ProgressNotificationHandler: s.onProgress,
	})
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	if s.session, err = client.Connect(ctx, s.wire, nil); err != nil {
		process.end()
		if exit := process.Wait(); exit != nil {
			err = fmt.Errorf("%w (%w)", err, exit)
		}
		return nil, fmt.Errorf("%s did not answer like an MCP server on standard input and output: %w", s.program, err)
	}
	go func() {
		_ = s.session.Wait()
		process.end()
		close(s.done)
	}()
	return s, nil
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

// Done is closed once the server has gone, with all that it started.
func (s *Server) Done() <-chan struct{} { return s.done }

// Close ends the server and all that it started. The answers to calls under way are lost.
func (s *Server) Close() {
	s.process.end()
	<-s.done
	_ = s.session.Close()
}

// Name returns what the server calls itself, or else its program's name.
func (s *Server) Name() string {
	if about := s.session.InitializeResult().ServerInfo; about != nil && about.Name != "" {
		return about.Name
	}
	return s.program
}

// Instructions returns what the server says about using its tools.
func (s *Server) Instructions() string { return s.session.InitializeResult().Instructions }

// Tools lists all of the server's tools. Their names are distinct; all else is the server's
// own word, and unchecked.
func (s *Server) Tools(ctx context.Context) ([]*mcp.Tool, error) {
	ctx, cancel := context.WithTimeout(ctx, listTimeout)
	defer cancel()
	var tools []*mcp.Tool
	named, cursor := map[string]bool{}, ""
	for range maxPages {
		page, err := s.session.ListTools(ctx, &mcp.ListToolsParams{Cursor: cursor})
		if err != nil {
			return nil, fmt.Errorf("%s did not list its tools: %w", s.program, err)
		}
		for _, tool := range page.Tools {
			if named[tool.Name] {
				return nil, fmt.Errorf("%s lists two tools named %q, so a rule could not tell them apart", s.program, tool.Name)
			}
			named[tool.Name] = true
			tools = append(tools, tool)
		}
		if cursor = page.NextCursor; cursor == "" {
			return tools, nil
		}
	}
	return nil, fmt.Errorf("%s lists its tools on more than %d pages", s.program, maxPages)
}
