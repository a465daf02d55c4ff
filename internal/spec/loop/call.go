package loop

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"github.com/andon/andon/internal/base/plaintext"
	"github.com/andon/andon/internal/spec/shell"
)

const (
	labelLength = 100
	// digestBytes is enough to tell a few dozen things apart.
	digestBytes = 8
)

// Call is a proposed action, as far as loops are concerned.
type Call struct {
	// Key is equal for calls that do the same.
	Key   string `json:"key"`
	Label string `json:"label"`
	// Turn is equal for calls that a model asked for at once. It is empty if that is not known.
	Turn string `json:"turn,omitzero"`
	// Probes is set if it asks whether something is up or finished.
	Probes bool `json:"probes,omitzero"`
	waits  bool
}

// remarks are the arguments that only tell a person about another argument.
var remarks = map[string][]string{"description": {"command", "prompt"}, "justification": {"command"}, "instruction": {"old_string"}}

// The patterns for commands match a program's name and its arguments, with spaces between.
var (
	waitingTool = pattern(`(^|[_.-])(?i:sleep|wait|poll|watch)($|[_.A-Z-])|^(BashOutput|TaskOutput|Monitor|ScheduleWakeup|read_background_output|write_stdin)$`)
	probingTool = pattern(`(?i)health|(^|[_.-])(ping|ready|status)($|[_.-])`)

	waitingCommand = pattern(`^(sleep|wait|watch|wait-on|wait-for\S*|inotifywait)( |$)|^tail( \S+)* (-f|-F|--follow)( |$)|` +
		`^(gh|glab|kubectl|docker|docker-compose|helm|aws|az|gcloud|npx)( \S+)* (watch|wait|wait-on|--watch|--wait|rollout status)( |$)`)
	probingCommand = pattern(`^(curl|wget|http|nc) .*(localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1\]|health|ready|ping|status)|^\S*(health|isready)|` +
		`^(redis-cli|mysqladmin) .*ping|^(gh (pr checks|run view)|kubectl get|docker (inspect|ps)|systemctl (is-active|status))( |$)`)

	// backgroundOutput is where Claude Code has its model read a command that is still running.
	backgroundOutput = pattern(`/tasks/[^/ ]+\.output\b`)
	// madeUpName is narrower than what is ignored in an output: /tmp/try1.py and /tmp/try2.py are different calls.
	madeUpName = pattern(`/tmp/(tmp[._-]?\w{6,}|[\w.-]*\d{5,})`)
)

// pattern compiles on first use, since the hook starts a process for each call.
func pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

// NewCall takes arguments that are masked and in canonical form. The folder and the turn may be empty.
func NewCall(action string, arguments []byte, folder, turn string) Call {
	given := gjson.ParseBytes(arguments)
	command, file := given.Get("command").Str, cmp.Or(given.Get("file_path").Str, given.Get("path").Str)
	call := Call{
		Key:    digestOf(append(meaning(given), action, folder)...),
		Label:  plaintext.Clip(fmt.Sprintf("%s `%s`", action, plaintext.Clip(plaintext.Head(cmp.Or(command, file, given.Raw), 4*labelLength), labelLength)), 2*labelLength),
		Probes: probingTool().MatchString(action),
		waits:  waitingTool().MatchString(action) || backgroundOutput().MatchString(cmp.Or(command, file)),
	}
	if turn != "" {
		call.Turn = digestOf(turn)
	}
	if command == "" || action == "apply_patch" {
		return call
	}
	script, _ := shell.Parse(command) // One that cannot be read is not known to wait.
	for _, c := range script.Commands {
		line := path.Base(c.Name) + " " + strings.Join(c.Args, " ")
		call.waits = call.waits || waitingCommand().MatchString(line)
		call.Probes = call.Probes || probingCommand().MatchString(line)
	}
	return call
}

// meaning lists the arguments that decide what a call does. Numbers and times in them stay, since changing one may be the mend.
func meaning(arguments gjson.Result) (parts []string) {
	arguments.ForEach(func(name, value gjson.Result) bool {
		switch {
		case slices.ContainsFunc(remarks[name.Str], func(about string) bool { return arguments.Get(about).Exists() }):
		case name.Str == "command":
			parts = append(parts, name.Str, madeUpName().ReplaceAllString(value.Raw, "/tmp/"))
		default:
			parts = append(parts, name.Str, value.Raw)
		}
		return true
	})
	return parts
}

func digestOf(parts ...string) string {
	hash := sha256.New()
	for _, part := range parts {
		_, _ = fmt.Fprintf(hash, "%d %s", len(part), part) // A hash takes all that it is given.
	}
	return hex.EncodeToString(hash.Sum(nil)[:digestBytes])
}
