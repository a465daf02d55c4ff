// Package pattern works out, from one call that a policy asked about, which other calls are like it.
// A pattern is what a standing grant covers. The package does no I/O.
//
// [Propose] starts from the call itself, and lets a part vary only where it knows what that part is:
// prose, the page of a site, or the file in a folder (place.go).
package pattern

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/andon/andon/internal/base/secret"
	"github.com/andon/andon/internal/spec/policy"
	"github.com/andon/andon/internal/spec/webpage"
)

// Call is a proposal, where it was made.
type Call struct {
	policy.Proposal
	policy.Situation
	// Judge says what the run's policy makes of a proposal in that situation.
	Judge func(policy.Proposal) Finding
}

// Finding is a policy's word on a proposal. One that it denies has neither field set.
type Finding struct {
	Allowed bool
	// Asks are the rules that hold it for a person.
	Asks []policy.Rule
}

// Pattern describes like calls. It is stored as JSON.
type Pattern struct {
	Action string `json:"action"`
	// Rules names the ask rules that the person answered. A call that another holds is not covered.
	Rules   []string `json:"rules"`
	Project Project  `json:"project,omitzero"`
	// Folder, if set, is where the agent must be, from the workspace if it is in that.
	Folder string `json:"folder,omitempty"`
	// Links are all the places that a command may reach through symbolic links, which an agent can point elsewhere.
	Links []string `json:"links,omitempty"`

	// Digest, if set, is that of the one call that fits. It stands for arguments that cannot be stored.
	Digest string `json:"digest,omitempty"`
	// Places, if set, hold every file that a file tool uses. Its other arguments may be anything.
	Places []Place `json:"places,omitempty"`

	// Otherwise a call has the Fixed arguments, any of the Free ones, and no other but the two below.
	Fixed map[string]any `json:"fixed,omitempty"`
	Free  []string       `json:"free,omitempty"`
	// Origin is that of the argument "url", and Commands are those that "command" may run unasked.
	Origin   string    `json:"origin,omitempty"`
	Commands []Command `json:"commands,omitempty"`
}

// prose names the arguments that say what a tool writes or is told, and not where or how much.
var prose = []string{"body", "comment", "content", "description", "message", "note", "prompt", "reason", "subject", "summary", "text", "title"}

// Propose returns the pattern of a call that some rule asks about, whose secrets have been masked.
// A narrow one has only the call's own arguments or files.
func Propose(call Call, narrow bool) (Pattern, error) {
	if unknown := call.unknown(); unknown != "" {
		return Pattern{}, fmt.Errorf("the command has %s, so its text does not say what a like one would do", unknown)
	}
	base := Pattern{Action: call.Action, Rules: namesOf(call.Judge(call.Proposal).Asks), Project: call.project(), Links: call.links()}
	if len(base.Rules) == 0 {
		return Pattern{}, fmt.Errorf("no rule of the policy asks about this use of %s now", call.Action)
	}
	bound := base
	if call.usesFolder() {
		bound.Folder = call.folder()
	}
	// The widest comes first.
	candidates := []Pattern{base.withPlaces(call, narrow)}
	if !narrow {
		candidates = append(candidates, base.withCommands(call), bound.withArguments(call).loosened())
	}
	for _, p := range append(candidates, bound.withArguments(call)) {
		if p.Covers(call) && !secret.HasMask(p.JSON()) {
			return p, nil
		}
	}
	bound.Digest = call.Digest
	return bound, nil
}

// withArguments fixes every argument, but those that a shell's tool takes beside its command.
func (p Pattern) withArguments(call Call) Pattern {
	p.Fixed = call.arguments()
	if isShell(p.Action) {
		p.Free = incidental
		maps.DeleteFunc(p.Fixed, func(name string, _ any) bool { return slices.Contains(incidental, name) })
	}
	return p
}

// loosened lets prose vary, and all of a URL but its origin.
func (p Pattern) loosened() Pattern {
	if isShell(p.Action) {
		return p
	}
	for _, name := range slices.Sorted(maps.Keys(p.Fixed)) {
		text, isText := p.Fixed[name].(string)
		// Any other tool's query may be a program, as a database's is.
		searches := name == "query" && strings.HasSuffix(strings.ToLower(p.Action), "search")
		if address, err := webpage.ParseURL(text); name == "url" && err == nil {
			p.Origin = address.Origin
			delete(p.Fixed, name)
		} else if isText && (searches || slices.Contains(prose, name)) {
			p.Free = append(p.Free, name)
			delete(p.Fixed, name)
		}
	}
	return p
}

// Covers reports whether a call is like the pattern's own, and is held for no other reason.
func (p Pattern) Covers(call Call) bool {
	if call.Action != p.Action || call.project() != p.Project || (p.Folder != "" && p.Folder != call.folder()) {
		return false
	}
	return p.fits(call) && call.unknown() == "" && allAmong(p.Links, call.links()) && heldOnlyBy(p.Rules, call.Judge(call.Proposal))
}

func (p Pattern) fits(call Call) bool {
	switch {
	case p.Digest != "":
		return p.Digest == call.Digest
	case len(p.Places) > 0:
		return p.holdsFiles(call)
	}
	arguments := call.arguments()
	if arguments == nil {
		return false
	}
	if p.Origin != "" {
		if address, _ := arguments["url"].(string); !webpage.OnOrigin(address, []string{p.Origin}) {
			return false
		}
		delete(arguments, "url")
	}
	if len(p.Commands) > 0 {
		delete(arguments, "command")
	}
	maps.DeleteFunc(arguments, func(name string, value any) bool { return slices.Contains(p.Free, name) && isScalar(value) })
	return maps.EqualFunc(arguments, p.Fixed, reflect.DeepEqual) && (len(p.Commands) == 0 || p.runsOnlyItsOwn(call))
}

// JSON is the pattern as it is stored.
func (p Pattern) JSON() string {
	encoded, _ := json.Marshal(p) // All of it was read from JSON.
	return string(encoded)
}

// arguments returns nil if they are no object.
func (c Call) arguments() (arguments map[string]any) {
	_ = json.Unmarshal(c.Arguments, &arguments)
	return arguments
}

func isScalar(value any) bool {
	switch value.(type) {
	case map[string]any, []any:
		return false
	}
	return true
}

func heldOnlyBy(rules []string, found Finding) bool {
	return len(found.Asks) > 0 && allAmong(rules, namesOf(found.Asks))
}

func allAmong(known, found []string) bool {
	return !slices.ContainsFunc(found, func(each string) bool { return !slices.Contains(known, each) })
}

// namesOf knows a rule by its condition, since a run may be under two versions that number it differently.
func namesOf(rules []policy.Rule) []string {
	names := make([]string, len(rules))
	for i, rule := range rules {
		sum := sha256.Sum256([]byte(rule.When.Text))
		names[i] = hex.EncodeToString(sum[:])
	}
	slices.Sort(names)
	return slices.Compact(names)
}
