package mcpgate

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/base/plaintext"
)

// Why a tool is not shown.
var (
	errUnlisted = errors.New("the run's policy does not list it")
	errChanged  = errors.New("the MCP server has changed it since the gateway started")
	errRemoved  = errors.New("the MCP server does not list it now")
	errLate     = errors.New("the MCP server added it after the gateway started, and the policy does not name it")
	errName     = errors.New("a tool's name must be 1 to 128 of A-Z, a-z, 0-9, _, . and -")
	errSchema   = errors.New(`a tool's input schema must have the type "object"`)
)

// toolFilter decides which of the upstream's tools the host is shown. A policy was written for
// the tools as they were, so one that changes is withdrawn.
type toolFilter struct {
	*gateway
	server *mcp.Server

	// refreshing keeps an older list from overtaking a newer one, and guards catalog.
	refreshing sync.Mutex
	catalog    client.Catalog

	mu sync.Mutex
	// known has every tool ever seen, by the name of its action.
	known map[string]*knownTool
}

type knownTool struct {
	// first is the tool as it was first listed.
	first *mcp.Tool
	late  bool
	// withheld is nil while the tool is shown.
	withheld error
}

func (f *toolFilter) open(ctx context.Context) (err error) {
	if f.catalog, err = f.run.firstCatalog(ctx); err != nil {
		return err
	}
	tools, err := f.upstream.Tools(ctx)
	if err != nil {
		return err
	}
	f.known = map[string]*knownTool{}
	shown := f.filter(tools, false)
	f.Log.Printf("%s: gating %d of the server's %d tools", f.run.id(), shown, len(tools))
	if shown == 0 {
		f.Log.Print("the run's policy lists none of them; `andon mcp catalog` drafts one that does")
	}
	return nil
}

// refresh withdraws every tool if a program will not say what they are now. Those of a remote server
// stay shown through an outage, and each call asks again. It keeps the last catalog if Andon does not
// answer, since the gate judges each call by the true one. Its error has been logged.
//
// Without withCatalog, it reads the catalog only for a tool that came late. The gate knows
// nothing of that rule, and applies the rest of the catalog itself.
func (f *toolFilter) refresh(ctx context.Context, withCatalog bool) error {
	// A host that gives up on one request must not cost it all of its tools.
	ctx = context.WithoutCancel(ctx)
	f.refreshing.Lock()
	defer f.refreshing.Unlock()
	tools, err := f.upstream.Tools(ctx)
	if err != nil {
		f.Log.Print(plaintext.Line(err.Error()))
	}
	if withCatalog || slices.ContainsFunc(tools, f.cameLate) {
		if catalog, err := f.run.catalog(ctx); err == nil {
			f.catalog = catalog
		}
	}
	if err == nil || !f.upstream.Remote() {
		f.filter(tools, true)
	}
	return err
}

func (f *toolFilter) cameLate(tool *mcp.Tool) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	known := f.known[f.Prefix+tool.Name]
	return known == nil || known.late
}

// filter shows or withholds each tool, and counts those that are shown.
func (f *toolFilter) filter(tools []*mcp.Tool, late bool) (shown int) {
	f.mu.Lock()
	defer f.mu.Unlock()
	current := map[string]*mcp.Tool{}
	for _, tool := range tools {
		name := f.Prefix + tool.Name
		if current[name] = tool; f.known[name] == nil {
			f.known[name] = &knownTool{first: tool, late: late, withheld: errUnlisted}
		}
	}
	for name, known := range f.known {
		was := known.withheld
		known.withheld = f.whyWithheld(name, known, current[name])
		switch {
		case known.withheld == nil && was != nil:
			renamed := *known.first
			renamed.Name = name
			f.server.AddTool(&renamed, f.call)
		case known.withheld != nil && !errors.Is(known.withheld, was):
			f.server.RemoveTools(name)
			f.Log.Printf("withholding %.128q: %v", name, known.withheld)
		}
		if known.withheld == nil {
			shown++
		}
	}
	return shown
}

func (f *toolFilter) whyWithheld(name string, known *knownTool, now *mcp.Tool) error {
	switch {
	case !f.catalog.Lists(name):
		return errUnlisted
	case now == nil:
		return errRemoved
	case !reflect.DeepEqual(now, known.first):
		return errChanged
	case known.late && !slices.ContainsFunc(f.catalog, func(action client.CatalogAction) bool { return action.Name == name }):
		return errLate
	case known.withheld == nil: // It passed checkTool as it is now.
		return nil
	default:
		return checkTool(name, now)
	}
}

// checkTool refuses what hosts would, and what the SDK would panic at.
func checkTool(name string, tool *mcp.Tool) error {
	if err := CheckName(name); err != nil {
		return err
	}
	if schema, err := json.Marshal(tool.InputSchema); err != nil || gjson.GetBytes(schema, "type").Str != "object" {
		return errSchema
	}
	return nil
}

// CheckName refuses text that cannot be a tool's name, or the start of one.
func CheckName(name string) error {
	const allowed = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_.-"
	if name == "" || len(name) > 128 || strings.Trim(name, allowed) != "" {
		return errName
	}
	return nil
}

// check says why a tool cannot be called now, if it cannot.
func (f *toolFilter) check(name string) error {
	select {
	case <-f.upstream.Done():
		return errUpstreamGone
	default:
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	known := f.known[name]
	if known == nil {
		return errRemoved
	}
	return known.withheld
}

// middleware brings the list up to date when it is asked for, and says why a tool is not on it.
func (f *toolFilter) middleware(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		switch request := request.(type) {
		case *mcp.ListToolsRequest:
			_ = f.refresh(ctx, true)
		case *mcp.CallToolRequest:
			if err := f.check(request.Params.Name); err != nil {
				message := fmt.Sprintf("Andon did not call %.128q: %v", request.Params.Name, err)
				return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: message}
			}
		}
		return next(ctx, method, request)
	}
}
