package pattern

import (
	"encoding/json"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/andon/andon/internal/spec/policy"
	"github.com/andon/andon/internal/spec/shell"
	"github.com/andon/andon/internal/spec/toolcall"
	"github.com/andon/andon/internal/spec/webpage"
)

// maxLeading is the most words that name what a command does, as "gh pr create" has.
const maxLeading = 3

// changesShell lists the builtins after which the rest of a text means something else than it does alone.
var changesShell = []string{
	".", "alias", "builtin", "cd", "command", "declare", "enable", "eval", "exec", "export", "function", "getopts", "hash", "mapfile",
	"popd", "pushd", "read", "readarray", "set", "shopt", "source", "trap", "typeset", "ulimit", "umask", "unalias", "unset",
}

// incidental are the arguments of a shell's tool that do not change what runs.
var incidental = []string{"description", "is_background", "run_in_background", "timeout", "timeout_ms"}

// Command is a simple command, word by word.
type Command struct {
	Words []Word `json:"words"`
	// Rules names those that hold it when it stands alone.
	Rules []string `json:"rules"`
}

// Word is its Text, unless one of the other fields lets more follow that.
type Word struct {
	Text string `json:"text,omitempty"`
	// Value is set if a name may follow, such as a branch's or a file's, or with Prose any words.
	Value bool `json:"value,omitempty"`
	Prose bool `json:"prose,omitempty"`
	// Page is set if Text is an origin, on which any URL may stand.
	Page bool `json:"page,omitempty"`
}

var (
	subcommand = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[a-z][a-z0-9_:-]*$`) })
	plainName  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\w.#][\w./#-]*$`) })
	// runningOption matches the options that, in one program or another, name something to run.
	runningOption = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^-[cex]$|^-.*(command|cmd|config|editor|entrypoint|eval|exec|flags|helper|hook|pack|pager|plugin|program|require|run|script|shell|ssh|tool)`)
	})
	// notValue matches what tells a program more than a value does: an option, a file to read in ("@f"),
	// a forced or deleted ref ("+main", ":main"), another machine, a setting ("CC=sh"), or a path that may lead anywhere.
	notValue = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^([-+@]\S|[/~]|\S*(:\S|=))|(^|/)\.\.(/|$)`) })
	// runner matches the programs and subcommands that take code, a command or a whole request from their arguments.
	runner = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(\.|(ba|da|z|k|c|tc|fi)?sh|pwsh|powershell|cmd|source|eval|(python|pypy|perl|ruby|php|lua)[0-9.]*|node|deno|bun|` +
			`java|Rscript|osascript|[gm]?awk|sed|psql|mysql|sqlite3|mongosh|redis-cli|sudo|su|doas|env|ssh|xargs|parallel|watch|timeout|nice|nohup|` +
			`npx|pnpx|bunx|uvx|pipx|x|dlx|run|run-script|exec|shell|foreach|api|alias|config)$`)
	})
)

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
		like := Command{Words: loosen(c.words), Rules: asks}
		// A value that is itself why a rule asks, such as a key file, stays as it is.
		if !slices.Equal(asks, namesOf(call.judgeText(like.spell("x")).Asks)) {
			like.Words = fix(c.words)
		}
		if !slices.ContainsFunc(p.Commands, func(earlier Command) bool { return slices.Equal(earlier.Words, like.Words) }) {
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
	if call.Workspace != "" && path.IsAbs(call.folder()) {
		return false // Outside the workspace, the same words name other files.
	}
	rest, ok := cutOut(call.command(), func(c simple) bool {
		return slices.ContainsFunc(p.Commands, func(like Command) bool {
			return slices.EqualFunc(like.Words, c.words, Word.fits) && heldOnlyBy(like.Rules, call.judgeText(c.text))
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
			return !isValue(c.place(each.Args[0])) || each.Args[0] == "-"
		}
		return slices.Contains(changesShell, each.Name)
	})
}

func (c simple) runsCode() bool {
	return slices.ContainsFunc(c.words[:min(maxLeading, len(c.words))], func(word string) bool { return runner().MatchString(path.Base(word)) })
}

func leadsUp(word string) bool { return slices.Contains(strings.Split(word, "/"), "..") }

func fix(words []string) []Word {
	fixed := make([]Word, len(words))
	for i, word := range words {
		fixed[i].Text = word
	}
	return fixed
}

// loosen keeps a command's leading words and its options, since to add one or to leave one out can
// change all that it does. Values vary only after a subcommand, which says what they are for.
func loosen(words []string) []Word {
	like, leading := fix(words), 1
	for leading < min(maxLeading, len(words)) && subcommand().MatchString(words[leading]) {
		leading++
	}
	for i := leading; i < len(words); i++ {
		option, _, joined := strings.Cut(words[i], "=")
		switch address, err := webpage.ParseURL(words[i]); {
		case runningOption().MatchString(words[i-1]):
		case err == nil:
			like[i] = Word{Text: address.Origin, Page: true}
		case leading == 1:
		case joined && takesProse(option): // Any other may be a switch, as "--dry-run=client" is.
			like[i] = Word{Text: option + "=", Value: true, Prose: true}
		default:
			if value := (Word{Value: true, Prose: takesProse(words[i-1])}); value.fits(words[i]) {
				like[i] = value
			}
		}
	}
	return like
}

func takesProse(option string) bool {
	name, isLong := strings.CutPrefix(option, "--")
	return isLong && slices.Contains(prose, strings.TrimSuffix(name, "s")) || slices.Contains([]string{"-b", "-m", "-t"}, option)
}

func isValue(word string) bool { return !notValue().MatchString(word) }

func (w Word) fits(word string) bool {
	switch value, follows := strings.CutPrefix(word, w.Text); {
	case w.Page:
		// A program may read the rest of a URL as it likes, but not a host that "/" has ended.
		return follows && (value == "" || value[0] == '/')
	case w.Value:
		return follows && isValue(value) && (w.Prose || plainName().MatchString(value))
	}
	return word == w.Text
}

// spell writes the command as Bash, with a stand-in for what may vary.
func (c Command) spell(standIn string) string {
	words := make([]string, len(c.Words))
	for i, word := range c.Words {
		switch {
		case word.Page:
			words[i] = word.Text + "/" + standIn
		case word.Value && word.Text == "":
			words[i] = standIn
		case word.Value:
			words[i] = quote(word.Text) + standIn
		default:
			words[i] = quote(word.Text)
		}
	}
	return strings.Join(words, " ")
}

var bare = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\w@%+=:,./-]+$`) })

func quote(word string) string {
	if bare().MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
