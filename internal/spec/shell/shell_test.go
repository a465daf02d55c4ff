package shell_test

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"
	"mvdan.cc/sh/v3/syntax"

	"github.com/andon/andon/internal/spec/shell"
)

func parse(t *testing.T, text string) shell.Script {
	t.Helper()
	script, err := shell.Parse(text)
	require.NoError(t, err)
	return script
}

// outline writes commands between ";" and their words between "|".
func outline(script shell.Script) string {
	var commands []string
	for _, command := range script.Commands {
		commands = append(commands, strings.Join(append([]string{command.Name}, command.Args...), "|"))
	}
	return strings.Join(commands, "; ")
}

var known = map[string]string{
	"ls -la":                                   "ls|-la",
	"a && b || c; d & e\nf":                    "a; b; c; d; e; f",
	"a | b |& c":                               "a; b; c",
	"(a; (b)) && { c; }":                       "a; b; c",
	"! time a":                                 "a",
	"if a; then b; elif c; then d; fi":         "a; b; c; d",
	"while a; do b; done":                      "a; b",
	"for x in 1 2; do a; done":                 "a",
	"case x in y) a;; *) b;; esac":             "a; b",
	"ls() { rm x; }; ls":                       "function|ls; rm|x; ls",
	`r\m 'a b' "c d" e\ f ""`:                  "rm|a b|c d|e f|",
	`'r'"m" -r''f`:                             "rm|-rf",
	"r\\\nm x":                                 "rm|x",
	"a \"b\\\nc\" 'd\\\ne'":                    "a|bc|d\\\ne",
	`a "\$x \" \\ \n" '\n' \$y`:                `a|$x " \ \n|\n|$y`,
	`a $'x\ty%s'`:                              "a|x\ty%s",
	"echo '$(rm x)' '`rm x`'":                  "echo|$(rm x)|`rm x`",
	"a # b; c":                                 "a",
	"a b#c; d":                                 "a|b#c; d",
	"[ -f x ] && a":                            "[|-f|x|]; a",
	"[[ -f x && 1 -lt 2 ]]":                    "[[|x|1|2",
	"export A=1 B 'C=2'":                       "export|A=1|B|C=2",
	"a \\\n  b &&\n  c":                        "a|b; c",
	"A=1 a":                                    "a",
	"a; > file":                                "a; ",
	"a; A=1":                                   "a; ",
	"ls *.go '*'":                              "ls|*.go|*",
	"git {push,origin} x{1..3} 'a'{b,} {,}":    "git|push|origin|x1|x2|x3|ab|a",
	`find . -exec a {} \; '{a,b}'`:             "find|.|-exec|a|{}|;|{a,b}",
	"git diff HEAD~1 @{u}..HEAD '~'":           "git|diff|HEAD~1|@{u}..HEAD|~",
	"cat <<'END'\n$(rm x) \\\nEND\na":          "cat; a",
	"cat <<END; a\nplain\nEND\nb":              "cat; a; b",
	"bash -c 'rm x'":                           "bash|-c|rm x; rm|x",
	"eval 'a;' b":                              "eval|a;|b; a; b",
	"timeout -s KILL 5 env A=1 xargs -n 1 a b": "timeout|-s|KILL|5|env|A=1|xargs|-n|1|a|b; env|A=1|xargs|-n|1|a|b; xargs|-n|1|a|b; a|b",
	"command -v a":                             "command|-v|a",
	"a; echo $?":                               "a; echo|$?",
	"a \"$(cat <<'END'\nfix(b): $c\n\nIt's (#1)\nEND\n)\"": "a|fix(b): $c\n\nIt's (#1); cat",
	"printf 'a[%d]' 1": "printf|a[%d]|1",
}

func TestFindsEveryCommand(t *testing.T) {
	t.Parallel()
	for text, want := range known {
		t.Run(text, func(t *testing.T) {
			t.Parallel()
			script := parse(t, text)
			require.Equal(t, want, outline(script))
			require.Empty(t, script.Unknown)
		})
	}
}

var unknown = map[string]string{
	"sh -c '$CMD'":                               "sh|-c|$CMD; $CMD",
	"a $(cat <<'END'\nb c\nEND\n)":               "a|$(…); cat",
	"a \"$(cat <<END\n$b\nEND\n)\"":              "a|$(…); cat",
	"a \"$(cat b <<'END'\nc\nEND\n)\"":           "a|$(…); cat|b",
	"a \"$(cat <<'END'\n)\"; rm x; \"\nEND\n)\"": "a|$(…); cat",
	"$CMD x":                       "$CMD|x",
	`rm "$HOME/x" ${y}`:            "rm|$HOME/x|${…}",
	"a $(rm x)":                    "a|$(…); rm|x",
	"a `b \\`rm x\\``":             "a|$(…); b|$(…); rm|x",
	"a <(rm x) >(b)":               "a|<(…)|>(…); rm|x; b",
	"a > $(rm x)":                  "a; rm|x",
	"a <<< \"$(rm x)\"":            "a; rm|x",
	"a <<END\n$(rm x)\nEND":        "a; rm|x",
	"a <<END; b\n`rm x`\nEND":      "a; rm|x; b",
	"A=$(rm x) a":                  "a; rm|x",
	"A=($(rm x))":                  "; rm|x",
	"export A=$(rm x)":             "export|A=$(…); rm|x",
	"a ${x:-$(rm x)}":              "a|${…}; rm|x",
	"a ${x/y/$(rm x)}":             "a|${…}; rm|x",
	"a ${x:$(rm x)}":               "a|${…}; rm|x",
	"a $(($(rm x)))":               "a|$((…)); rm|x",
	"for x in $(rm x); do a; done": "rm|x; a",
	"case $(rm x) in y) a;; esac":  "rm|x; a",
	"[[ a =~ ($(rm x)) ]]":         "[[|a|($(…)); rm|x",
	"((x))":                        "",
	"let x":                        "let",
	"[[ x -eq 1 ]]":                "[[|x|1",
	"[[ -v x ]]":                   "[[|x",
	"test -v 'a[$(rm x)]'":         "test|-v|a[$(rm x)]",
	"printf -v 'a[$(rm x)]' y":     "printf|-v|a[$(rm x)]|y",
	"RANDOM='a[$(rm x)]'":          "",
	"for x; do a; done":            "a",
	"coproc a":                     "a",
	"/bin/r? x":                    "/bin/r?|x",
	"/bin/r[m] x":                  "/bin/r[m]|x",
	"{rm,x}":                       "rm|x",
	"a {b,{c,d}}":                  "a|{b,{c,d}}",
	"a {1..999999999}":             "a|{1..999999999}",
	"a @(b|c)":                     "a|@(b|c)",
	"cat .*/secret":                "cat|.*/secret",
	"cat .[.]/secret":              "cat|.[.]/secret",
	"a > *.txt":                    "a",
	"a >& '$(b)'":                  "a",
	"a {fd}> x":                    "a",
	"cat ~/x":                      "cat|~/x",
	"dd of=~/x":                    "dd|of=~/x",
	"A=b:~/x a":                    "a",
	`$'\x72m' x`:                   "rm|x",
	`a $"b"`:                       "a|b",
	"a \\\r\nrm x":                 "a|rm|x",
	"r\x00m":                       "rm",
	"a # b \\\nrm x":               "a|rm|x",
	"a <<END\nE\\\nND\nrm x\nEND":  "a",
	"a <<'E D'\nE D":               "a",
	"rm x\nif":                     "rm|x",
	"rm x; a 'unclosed":            "rm|x",
	"a \xff":                       "",
	"a $\\\n#":                     "a|$#",
	"a \\\\\\\nb":                  "a|\\\nb",
	"!x=y[ a":                      "a",
}

func TestSeesWhatItCanOfTheUnknown(t *testing.T) {
	t.Parallel()
	for text, want := range unknown {
		t.Run(text, func(t *testing.T) {
			t.Parallel()
			script := parse(t, text)
			require.NotEmpty(t, script.Unknown)
			require.Equal(t, want, outline(script))
		})
	}
}

func TestRedirects(t *testing.T) {
	t.Parallel()
	script := parse(t, "{ a <in >'o ut' 2>>log 2>&1 3<&- <<<text; } &>all; b <>both >|forced >&file")
	require.Empty(t, script.Unknown)
	require.Equal(t, []shell.Redirect{
		{Target: "in"}, {Target: "o ut", Writes: true}, {Target: "log", Writes: true}, {Target: "all", Writes: true},
		{Target: "both", Writes: true}, {Target: "forced", Writes: true}, {Target: "file", Writes: true},
	}, script.Redirects)
}

func TestAssignments(t *testing.T) {
	t.Parallel()
	script := parse(t, `A='x y' B= a; C+=1; export D=2; declare "E=3"; for F in 4 5; do a; done`)
	require.Empty(t, script.Unknown)
	require.Equal(t, []shell.Assignment{
		{Name: "A", Value: "x y"}, {Name: "B"}, {Name: "C", Value: "1"}, {Name: "D", Value: "2"},
		{Name: "E", Value: "3"}, {Name: "F", Value: "4"}, {Name: "F", Value: "5"},
	}, script.Assignments)
}

func TestGlobsAreThoseLeftUnquoted(t *testing.T) {
	t.Parallel()
	require.Equal(t, []string{"*.go", "a b/?", "[ab]", ".git*"}, parse(t, `ls *.go '*' \? "a b"/? [ab] [ .git*`).Globs)
}

func TestOnlyATextThatDoesNothingHasNoCommands(t *testing.T) {
	t.Parallel()
	for _, text := range []string{"", " \n", "# note"} {
		require.Equal(t, shell.Script{}, parse(t, text))
	}
	for _, text := range []string{"> file", "A=1", "case x in esac > file", "time"} {
		require.Equal(t, []shell.Command{{}}, parse(t, text).Commands, text)
	}
}

func TestRefusesWhatIsTooLongOrDeep(t *testing.T) {
	t.Parallel()
	for _, opening := range []string{"( ", "(", "$(", "{ ", "${x:-", "\"$(", "if ", "f() ", "a|", "a&&", "time "} {
		_, err := shell.Parse(strings.Repeat(opening, 50_000) + "a")
		require.ErrorContains(t, err, "too deeply", opening)
	}
	_, err := shell.Parse(strings.Repeat("a", 256<<10+1))
	require.ErrorContains(t, err, "longer than the 256 KiB")

	require.Len(t, parse(t, strings.Repeat("a && ", 400)+"a").Commands, 401)
	require.Len(t, parse(t, strings.Repeat("a $(", 200)+strings.Repeat(")", 200)).Commands, 200)
	require.Len(t, parse(t, strings.Repeat("a\n", 10_000)).Commands, 10_000)
}

func FuzzParse(f *testing.F) {
	for _, table := range []map[string]string{known, unknown} {
		for text := range table {
			f.Add(text)
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		script, err := shell.Parse(text)
		if err != nil {
			require.ErrorContains(t, err, "split it up")
			return
		}
		if len(script.Redirects)+len(script.Assignments)+len(script.Globs) > 0 {
			require.NotEmpty(t, script.Commands, "a text that does something has a command")
		}

		// Nothing that can be known hides a command on a later line.
		if joined, err := shell.Parse(text + "\n\nmarker"); err == nil && script.Unknown == "" && joined.Unknown == "" {
			require.True(t, slices.ContainsFunc(joined.Commands, func(c shell.Command) bool { return c.Name == "marker" }))
		}

		// Any text, once quoted, is one argument and runs nothing.
		if word, err := syntax.Quote(text, syntax.LangPOSIX); err == nil && utf8.ValidString(text) && len(word) < 1<<16 {
			quoted := parse(t, "echo "+word)
			require.Equal(t, shell.Script{Commands: []shell.Command{{Name: "echo", Args: []string{text}}}, Paths: []string{"."}}, quoted)
		}
	})
}
