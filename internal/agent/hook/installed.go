package hook

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/andon/andon/internal/spec/shell"
)

// installedHandler returns the handler that starts the hook among an event's groups, or nil. One that
// was adapted by hand is an error: replacing it would lose something, keeping it would leave calls
// ungated, and with a second beside it each call would be proposed twice.
func (i Installation) installedHandler(groups *hujson.Array) (found *hujson.Object, err error) {
	for _, group := range groups.Elements {
		for value := range group.All() {
			handler, ok := value.Value.(*hujson.Object)
			if !ok {
				continue
			}
			// A command that is too long to read is not the hook's.
			script, _ := shell.Parse(strings.TrimSuffix(textOf(find(handler, "command")), failClosed))
			switch {
			case !slices.ContainsFunc(script.Commands, i.isHook):
			case len(script.Commands) > 1 || len(script.Redirects) > 0 || len(script.Assignments) > 0:
				return nil, errors.New("starts Andon's hook within a longer command")
			case !slices.Contains([]string{"", "*", ".*"}, textOf(group.Find("/matcher"))) || find(handler, "if") != nil:
				return nil, errors.New("starts Andon's hook for some calls only")
			case textOf(find(handler, "async")) == "true":
				return nil, errors.New("does not wait for Andon's hook")
			case found != nil:
				return nil, errors.New("starts Andon's hook a second time")
			default:
				found = handler
			}
		}
	}
	return found, nil
}

func (i Installation) isHook(command shell.Command) bool {
	isAndon := command.Name == i.Program || strings.HasPrefix(filepath.Base(command.Name), "andon")
	return isAndon && len(command.Args) >= 2 && command.Args[0] == "hook" && command.Args[1] == i.Host.Name
}
