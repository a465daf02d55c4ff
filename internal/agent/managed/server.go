package managed

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/agent/upstream"
)

// server is a running MCP server, with the tools that it had at first.
type server struct {
	*upstream.Server
	name  string
	tools []client.Tool
}

func startServer(ctx context.Context, config Config, command []string) (*server, error) {
	how := upstream.Config{Command: command, Environ: config.Environ, Secrets: config.Secrets, Wall: config.Wall, Stderr: config.Log.Writer()}
	if !upstream.IsRemote(command) { // A program could show the model its environment.
		how.Withheld = upstream.CredentialVariables(config.Servers, config.Environ)
	}
	started, err := upstream.Start(ctx, how)
	if err != nil {
		return nil, err
	}
	s := &server{Server: started, name: started.Label()}
	if s.tools, err = s.list(ctx); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func (s *server) list(ctx context.Context) ([]client.Tool, error) {
	listed, err := s.Tools(ctx)
	tools := make([]client.Tool, len(listed))
	for i, tool := range listed {
		schema, err := json.Marshal(tool.InputSchema)
		if err != nil {
			return nil, err
		}
		tools[i] = client.Tool{Name: tool.Name, Description: tool.Description, Arguments: schema}
	}
	slices.SortFunc(tools, func(a, b client.Tool) int { return strings.Compare(a.Name, b.Name) })
	return tools, err
}

// check lists the tools again, since a server need not say that they have changed.
func (s *server) check(ctx context.Context) error {
	switch tools, err := s.list(ctx); {
	case err != nil:
		return failure{codeUpstreamLost, err}
	case !reflect.DeepEqual(tools, s.tools):
		return failure{codeUpstreamChanged, fmt.Errorf("%s changed its tools during the run", s.name)}
	}
	return nil
}
