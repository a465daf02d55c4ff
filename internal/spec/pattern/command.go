package pattern

import (
	"encoding/json"
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/andon/andon/internal/spec/policy"
	"github.com/andon/andon/internal/spec/shell"
	"github.com/andon/andon/internal/spec/toolcall"
)

// maxLeading is the most words that name what a command does, as "gh pr create" has.
const maxLeading = 3

// changesShell lists the builtins after which the rest of a text means something else than it does alone.
var changesShell = []string{
	".", "alias", "builtin", "cd", "command", "declare", "enable", "eval", "exec", "export", "function", "getopts", "hash", "let", "local",
	"mapfile", "popd", "pushd", "read", "readarray", "readonly", "set", "shopt", "source", "trap", "typeset", "ulimit", "umask", "unalias", "unset",
}

// incidental are the arguments of a shell's tool that do not change what runs.
var incidental = []string{"description", "is_background", "run_in_background", "timeout", "timeout_ms"}

// Command is a simple command, word by word.
type Command struct {
	Words []Word `json:"words"`
	// Folder is where it runs, from the workspace.
	Folder string `json:"folder"`
	// Rules names those that hold it when it stands alone.
	Rules []string `json:"rules"`
}

func isShell(tool string) bool { return toolcall.IsShell(tool) || tool == "Monitor" }

func (c Call) command() string {
	text, _ := c.arguments()["command"].(string)
	return text
}

// unknown names what cannot be known of a shell's call from its text, and is empty if all can.
func (c Call) unknown() string {
	if !isShell(c.Action) {
		return ""
	}
	script, err := shell.Parse(c.command())
	if err != nil {
		return "more than can be read"
	}
	return script.Unknown
}

// judgeText judges the call with another command.
func (c Call) judgeText(text string) Finding {
	arguments := c.arguments()
	arguments["command"] = text
	encoded, _ := json.Marshal(arguments) // They were read from JSON.
	proposal, err := policy.NewProposal(c.Action, encoded)
	if err != nil {
		return Finding{}
	}
	return c.Judge(proposal)
}

// withCommands has a [Command] for each one in the text that is asked about. Where one of
// those cannot be told apart from the rest of the text, the pattern fits nothing.
func (p Pattern) withCommands(call Call) Pattern {
	if !isShell(p.Action) {
		return Pattern{}
	}
	p = p.withArguments(call)
	delete(p.Fixed, "command")
	cutOut(call.command(), func(c simple) bool {
		asks := namesOf(call.judgeText(c.text).Asks)
		if len(asks) == 0 || c.runsCode() || slices.Contains(changesShell, c.words[0]) || slices.ContainsFunc(c.words, leadsUp) {
			return false
		}
		like := Command{Words: loosen(c.words), Folder: call.folderOf(c), Rules: asks}
		if like.Folder == "" {
			return false
		}
		// A word that is itself why a rule asks stays as it is.
		if !slices.Equal(asks, namesOf(call.judgeText(like.spell("x")).Asks)) {
			like.Words = fix(c.words)
		}
		if !slices.ContainsFunc(p.Commands, like.equals) {
			p.Commands = append(p.Commands, like)
		}
		return true
	})
	if len(p.Commands) == 0 {
		return Pattern{}
	}
	return p
}

// runsOnlyItsOwn reports whether the policy allows all of the text but the pattern's commands.
func (p Pattern) runsOnlyItsOwn(call Call) bool {
	rest, ok := cutOut(call.command(), func(c simple) bool {
		return slices.ContainsFunc(p.Commands, func(like Command) bool {
			return slices.EqualFunc(like.Words, c.words, Word.fits) && like.Folder == call.folderOf(c) && heldOnlyBy(like.Rules, call.judgeText(c.text))
		})
	})
	return ok && (rest == "" || call.keepsShell(rest) && call.judgeText(rest).Allowed)
}

// keepsShell reports whether a text does no more to its shell than to move about in the workspace.
// A policy may allow "export PROFILE=live" by itself, but that would turn a granted command into another.
func (c Call) keepsShell(text string) bool {
	script, err := shell.Parse(text)
	return err == nil && len(script.Assignments) == 0 && !slices.ContainsFunc(script.Commands, func(each shell.Command) bool {
		if each.Name == "cd" && len(each.Args) == 1 {
			return leadsAway(c.place(each.Args[0])) || each.Args[0] == "-"
		}
		setsVariable := each.Name == "printf" && len(each.Args) > 0 && strings.HasPrefix(each.Args[0], "-v")
		return setsVariable || slices.Contains(changesShell, each.Name)
	})
}

// folderOf returns where one of the call's commands runs. It is empty unless that is one known folder of the workspace.
func (c Call) folderOf(command simple) string {
	// The shell's reader takes a path from wherever the shell may be, so it is given one in the command's place.
	const marker = "andon-marks-this-folder"
	text := c.command()
	script, err := shell.Parse(text[:command.offset] + "cat " + marker + text[command.offset+len(command.text):])
	if err != nil || script.Unknown != "" {
		return ""
	}
	start := shell.Join(toolcall.SeenIn(c.Observation).Dir, toolcall.Folder(gjson.ParseBytes(c.Arguments)))
	var folders []string
	for _, file := range script.Paths {
		if file = shell.Join(start, file); strings.HasPrefix(file, shell.Elsewhere) {
			return ""
		} else if path.Base(file) == marker {
			folders = append(folders, c.place(path.Dir(file)))
		}
	}
	if len(slices.Compact(folders)) != 1 || (c.Workspace != "" && leadsAway(folders[0])) {
		return ""
	}
	return folders[0]
}

func (c Command) equals(other Command) bool {
	return c.Folder == other.Folder && slices.Equal(c.Words, other.Words)
}

func (c simple) runsCode() bool {
	return slices.ContainsFunc(c.words[:min(maxLeading, len(c.words))], isRunner)
}

func leadsUp(word string) bool { return slices.Contains(strings.Split(word, "/"), "..") }

// leadsAway reports whether a path from the workspace may be outside that.
func leadsAway(file string) bool {
	return path.IsAbs(file) || strings.HasPrefix(file, shell.Elsewhere) || leadsUp(file)
}
