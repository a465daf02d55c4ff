package pattern

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/andon/andon/internal/spec/webpage"
)

// Word is its Text, unless one of the other fields lets more follow that.
type Word struct {
	Text string `json:"text,omitempty"`
	// Prose is set if any words for people to read may follow.
	Prose bool `json:"prose,omitempty"`
	// Page is set if Text is an origin, on which any URL may stand.
	Page bool `json:"page,omitempty"`
}

// proseOptions are never switches, so the word after one is no verb.
var proseOptions = []string{"--body", "--description", "--message", "--notes", "--subject", "--title"}

var (
	// sentence matches what is written for people, and is not the name of a file or a subcommand.
	sentence = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\s|^\p{Lu}\p{Ll}+$`) })
	// notProse matches what tells a program more than prose does: an option, a file to read in ("@f"),
	// a document, an address, a setting ("CC=sh"), or a path that may lead anywhere.
	notProse = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^([-+@]\S|[/~.{]|\S*(:\S|=))|(^|/)\.\.(/|$)`) })
	// fetchOption matches the options of curl with which it still only prints a page.
	fetchOption = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(-[fiILsS]+|--(compressed|fail|head|include|location|show-error|silent))$`)
	})
	// runner matches the programs and subcommands that take code, a command or a whole request from their arguments.
	runner = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(\.|(ba|da|z|k|c|tc|fi)?sh|pwsh|powershell|cmd|source|eval|(python|pypy|perl|ruby|php|lua)[0-9.]*|node|deno|bun|` +
			`java|Rscript|osascript|[gm]?awk|sed|psql|mysql|sqlite3|mongosh|redis-cli|sudo|su|doas|env|ssh|xargs|parallel|watch|timeout|nice|nohup|` +
			`npx|pnpx|bunx|uvx|pipx|x|dlx|run|run-script|exec|shell|foreach|api|alias|config)$`)
	})
	bare = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\w@%+=:,./-]+$`) })
)

func isRunner(word string) bool { return runner().MatchString(path.Base(word)) }

func fix(words []string) []Word {
	fixed := make([]Word, len(words))
	for i, word := range words {
		fixed[i].Text = word
	}
	return fixed
}

// loosen lets only prose vary, and the page that curl prints. Nothing tells a verb from a name,
// nor a name that matters, such as "main" or "prod-db", from one that does not.
func loosen(words []string) []Word {
	like, last := fix(words), len(words)-1
	if address, err := webpage.ParseURL(words[last]); err == nil && words[0] == "curl" && onlyFetch(words[1:last]) {
		like[last] = Word{Text: address.Origin, Page: true}
		return like
	}
	commits := last > 0 && words[0] == "git" && words[1] == "commit"
	// What follows "--" or a runner may be another program's to read.
	for i := 1; i <= last && words[i] != "--"; i++ {
		option, value, joined := strings.Cut(words[i], "=")
		switch {
		case joined && slices.Contains(proseOptions, option) && isProse(value):
			like[i] = Word{Text: option + "=", Prose: true}
		case (slices.Contains(proseOptions, words[i-1]) || commits && words[i-1] == "-m") && isProse(words[i]):
			like[i] = Word{Prose: true}
		case isRunner(words[i]):
			return like
		}
	}
	return like
}

func onlyFetch(options []string) bool {
	return !slices.ContainsFunc(options, func(option string) bool { return !fetchOption().MatchString(option) })
}

func isProse(word string) bool { return sentence().MatchString(word) && !notProse().MatchString(word) }

func (w Word) fits(word string) bool {
	switch value, follows := strings.CutPrefix(word, w.Text); {
	case w.Page:
		// A program may read the rest of a URL as it likes, but not a host that "/" has ended.
		return follows && (value == "" || value[0] == '/')
	case w.Prose:
		return follows && !notProse().MatchString(value)
	}
	return word == w.Text
}

// spell writes the command as Bash, with a stand-in for what may vary.
func (c Command) spell(standIn string) string {
	return strings.Join(each(c.Words, func(word Word) string {
		switch {
		case word.Page:
			return word.Text + "/" + standIn
		case word.Prose:
			return word.Text + standIn
		}
		return quote(word.Text)
	}), " ")
}

func quote(word string) string {
	if bare().MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
