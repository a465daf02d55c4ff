package hook

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/tailscale/hujson"
	"mvdan.cc/sh/v3/syntax"

	"github.com/andon/andon/internal/base/atomicfile"
	"github.com/andon/andon/internal/base/plaintext"
)

const (
	briefTimeout = time.Minute
	// endTimeout is the most that Codex allows at the end of a conversation.
	endTimeout = 3 * time.Second
	// failClosed turns a hook that is missing or was killed into the one denial that every host obeys.
	failClosed = ` || { echo "Andon's hook failed, so this call is denied." >&2; exit 2; }`
)

// Installation is the hook as a host's settings start it.
type Installation struct {
	Host Host
	// Program is the andon command, and Flags what it is given beside its time-out.
	Program string
	Flags   []string
	// Variables, each NAME=VALUE, are set for the command.
	Variables []string
	// Timeout is how long a call may wait for a person.
	Timeout time.Duration
}

// Install merges the hook into a settings file, which need not exist. An earlier installation
// is brought up to date. All else stays byte for byte, comments included.
func (i Installation) Install(path string) (changed bool, err error) {
	mode := fs.FileMode(0o644)
	if info, err := os.Stat(path); err == nil {
		mode = info.Mode().Perm()
		if path, err = filepath.EvalSymlinks(path); err != nil {
			return false, err
		}
	} else if target, err := os.Readlink(path); err == nil {
		return false, fmt.Errorf("%s was left as it is: it links to %s, which is missing", path, target)
	}
	before, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return false, err
	}
	after, err := i.Merge(before)
	if err != nil {
		return false, fmt.Errorf("%s was left as it is: %w", path, err)
	}
	if bytes.Equal(before, after) {
		return false, nil
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return false, err
	}
	return true, atomicfile.Write(path, after, mode)
}

// TurnedOffBy names the key by which a settings file turns every hook off, or returns "".
func TurnedOffBy(file []byte) string {
	root, err := hujson.Parse(file)
	if err != nil {
		return "" // No host obeys it.
	}
	for _, setting := range []struct{ pointer, off string }{{"/disableAllHooks", "true"}, {"/hooksConfig/enabled", "false"}} {
		if textOf(root.Find(setting.pointer)) == setting.off {
			return strings.ReplaceAll(setting.pointer[1:], "/", ".")
		}
	}
	return ""
}

// Merge returns the content of a settings file with the hook in it. That is UTF-8 with no byte order
// mark, since a host that does not expect one would ignore the file.
func (i Installation) Merge(file []byte) ([]byte, error) {
	text, err := plaintext.Decode(file)
	if err != nil {
		return nil, err
	}
	source := []byte(text)
	if len(bytes.TrimSpace(source)) == 0 {
		source = []byte("{}\n")
	}
	root, err := hujson.Parse(source)
	if err != nil {
		return nil, err
	}
	settings, ok := root.Value.(*hujson.Object)
	if !ok {
		return nil, errors.New("it must hold a JSON object")
	}
	if key := TurnedOffBy(source); key != "" {
		return nil, fmt.Errorf("its %s turns every hook off; remove that first", key)
	}
	top := layoutOf(source)
	hooks, ok := top.member(settings, "hooks", &hujson.Object{}).Value.(*hujson.Object)
	if !ok {
		return nil, errors.New("its hooks must be an object")
	}
	for _, name := range i.Host.events() {
		groups, ok := top.deeper(1).member(hooks, name, &hujson.Array{}).Value.(*hujson.Array)
		if !ok {
			return nil, fmt.Errorf("its hooks.%s must be a list", name)
		}
		command, timeout, err := i.handlerFor(name)
		if err != nil {
			return nil, err
		}
		handler, err := i.installedHandler(groups)
		if err != nil {
			return nil, fmt.Errorf("its hooks.%s %w; remove that entry, and install again", name, err)
		}
		if handler == nil {
			handler = addHandler(groups, top.deeper(2))
		}
		within := top.deeper(5)
		within.member(handler, "type", nil).Value = hujson.String("command")
		within.member(handler, "command", nil).Value = hujson.String(command)
		within.member(handler, "timeout", nil).Value = hujson.Int(int64(timeout / i.Host.unit))
		if i.Host.status != "" && slices.Contains(i.Host.gates(), name) {
			within.member(handler, "statusMessage", hujson.String(i.Host.status))
		}
	}
	return root.Pack(), nil
}

// addHandler adds an empty handler, for every tool, to an event's groups.
func addHandler(groups *hujson.Array, at layout) *hujson.Object {
	group, handlers, handler := &hujson.Object{}, &hujson.Array{}, &hujson.Object{}
	at.push(groups, group)
	at.deeper(1).member(group, "hooks", handlers)
	at.deeper(2).push(handlers, handler)
	return handler
}

func (i Installation) handlerFor(event string) (command string, timeout time.Duration, err error) {
	isGate := slices.Contains(i.Host.gates(), event)
	switch {
	case isGate:
		timeout = i.Timeout.Truncate(time.Second)
	case event == sessionEnd:
		timeout = endTimeout
	default:
		timeout = briefTimeout
	}
	words := slices.Concat([]string{i.Program, "hook", i.Host.Name}, i.Flags, []string{"--timeout", fmt.Sprintf("%.0fs", timeout.Seconds())})
	if len(i.Variables) > 0 {
		words = slices.Concat([]string{"/usr/bin/env"}, i.Variables, words)
	}
	for n, word := range words {
		if words[n], err = syntax.Quote(word, syntax.LangPOSIX); err != nil {
			return "", 0, err
		}
	}
	if command = strings.Join(words, " "); isGate && runtime.GOOS != "windows" {
		command += failClosed
	}
	return command, timeout, nil
}
