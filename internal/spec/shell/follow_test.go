package shell_test

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/spec/shell"
)

func follow(text string) shell.Trace {
	exists := func(file string) bool {
		return file == "/w/.git" || file == "/w/app/Makefile" || file == "/w/app/own.py"
	}
	return shell.Follow(text, shell.Start{Dir: "/w/app", Home: "/home/me", Temp: "/t", Exists: exists})
}

// steps outlines a trace, leaving out a step that repeats an earlier one.
func steps(trace shell.Trace) string {
	var distinct []string
	for _, step := range trace.Steps {
		if line := outline(shell.Script{Commands: []shell.Command{step.Command}}); !slices.Contains(distinct, line) {
			distinct = append(distinct, line)
		}
	}
	return strings.Join(distinct, "; ")
}

var followed = map[string]string{
	`x='b c'; a $x "$x" '$x'`:                      "a|b|c|b c|$x",
	`x=b.go; x+=.txt; a ${x%.txt} ${x##*.} ${#x}`:  "a|b.go|txt|0",
	`x=b; x=c a $x; a $x`:                          "a|b",
	`x=b; (x=c); a $x`:                             "a|b",
	`x=b; d && x=c; a "$x"`:                        "d; a|$(…) $(…)",
	`x=b; while d; do a "$x"; x=c; done`:           "d; a|b; a|$(…) $(…)",
	`if d; then x=b; else x=b; fi; a $x`:           "d; a|b",
	`for x in b *.go; do a $x; done`:               "a|b; a|*.go",
	`for i in {1..90}; do a $((i + 1)); done`:      "a|0",
	`a ~/b $HOME ~you/c $TMPDIR $PWD`:              "a|/home/me/b|/home/me|~/c|/t|/w/app",
	`a $(git rev-parse --show-toplevel)`:           "git|rev-parse|--show-toplevel; a|/w",
	`a b-$(date +%F) $(cat c)`:                     "date|+%F; cat|c; a|b-…|$(…)|$(…)",
	`a "$(cat <<'END'` + "\n1) `b`\nEND\n)\"":      "cat; a|1) `b`",
	`find b -name '*.c' | sort | xargs a`:          "find|b|-name|*.c; sort; a|b/**/*.c",
	`find b -name '*.c' | sed s/b/d/ | xargs a`:    "find|b|-name|*.c; sed|s/b/d/; a|$(…)|$(…)",
	`find -name b -o -type f -exec a {} +`:         "find|-name|b|-o|-type|f|-print; a|./**/b; a|./**",
	`grep -rl b c | while read f; do a "$f"; done`: "grep|-rl|b|c; read|f; a|c/**",
	`echo b | xargs -I% a %.c`:                     "echo|b; a|b.c",
	`timeout 5 env A=1 uv run python3.12 -m a b`:   "a|b",
	`sh -c 'a "$1"' _ b`:                           "a|b",
	`/usr/bin/git -C b --no-pager log`:             "git|log",
	`.venv/bin/a; ./bin/a; node_modules/.bin/a`:    "a; ./bin/a; npx|a",
	`pnpm --filter b exec a; bunx a`:               "npx|a",
	`docker compose -f b.yml ps`:                   "docker-compose|ps",
	`python -m own; /conda/envs/b/bin/python -m a`: "python|-m|own; a",
	`sudo a; uv run --with b a`:                    "sudo|a; a; uv|run|--with|b|a; b|a",
}

func TestFollowsWhatWillRun(t *testing.T) {
	t.Parallel()
	for text, want := range followed {
		trace := follow(text)
		require.Equal(t, want, steps(trace), text)
		require.Empty(t, trace.Unknown, text)
	}
}

func TestSeesTheCommandsWithinWhatItCannotFollow(t *testing.T) {
	t.Parallel()
	for _, text := range []string{
		"rm $SECRET", "$(cat a); rm x", "f() { rm x; }", "a=($(rm x))", "echo ${a[$(rm x)]}", "echo ${a:=$(rm x)}", "for x; do rm x; done",
		"for ((;;)); do rm x; done", "coproc rm x", "echo $(($(rm x)))", "[[ $(rm x) -eq 1 ]]", "a='b[$(c)]'; rm x", "rm .*", "x=.*; rm $x",
		"IFS=/; rm x", "x=a; sh -c 'rm $x'", `rm $'\x61'`, "rm x >& $(cat a)", "rm x\nif", "declare -n a=b; rm x", "rm {1..999999999}",
		"rm x; x=aa; " + strings.Repeat("x=$x$x; ", 60), "rm x; " + strings.Repeat("eval ", 5000),
	} {
		trace := follow(text)
		require.NotEmpty(t, trace.Unknown, "%.80s", text)
		require.True(t, strings.Contains(text, "999") || slices.ContainsFunc(trace.Steps, func(s shell.Step) bool { return s.Name == "rm" }), "%.80s", text)
	}
}

func TestTellsReadingFromChanging(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]struct{ reads, changes string }{
		"ls a; wc -l b; echo c":            {"", ""},
		"cat a < b > c 2> /dev/null":       {". a b", "c"},
		"sed -n p a; sed -i s/x/y/ b":      {". a b", ". b"},
		"cp a b/":                          {". a", "b b/a"},
		"wc --files0-from a":               {". a", ""},
		"other a":                          {"a", ". a"},
		"git -C b diff a":                  {"b b/a", ""},
		"git -C b commit -m a":             {"", "b"},
		"cd b || exit; touch a":            {"b/a", "b b/a"},
		"cd b; touch a":                    {"a b/a", ". a b b/a"},
		"A=b:c U=http://d/e B=/dev/null x": {"b c", ". b c"},
		"curl -o a localhost/b":            {"", "a"},
	} {
		accessed := func(access shell.Access) string {
			var files []string
			for _, file := range follow(text).Files {
				if name := path.Clean("." + strings.TrimPrefix(file.Path, "/w/app")); file.Access&access != 0 && !strings.Contains(name, "-") {
					files = append(files, name)
				}
			}
			return strings.Join(slices.Compact(slices.Sorted(slices.Values(files))), " ")
		}
		require.Equal(t, want.reads, accessed(shell.Reads), text)
		require.Equal(t, want.changes, accessed(shell.Changes), text)
	}
}

func TestNamesEachHazard(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]shell.Hazard{
		"git push": shell.Publishes, "git push --dry-run": "",
		"git checkout Makefile": shell.Discards, "git checkout main": "", "git -C .. checkout Makefile": "",
		"git fetch origin a:b": shell.MovesRefs, "git fetch --prune": "",
		"git commit -an": shell.SkipsHooks, "git commit -m -n": "",
		"gh api a -f b=c": shell.Sends, "gh api a": "",
		"pip install a": shell.Installs, "pip install -q -e .[a]": "",
		"PATH=a b": shell.Steers, "PATH=/a/bin:$PATH b": "", "HUSKY=0 a": shell.SkipsHooks,
		"make deploy": shell.Alarms, "python -c 'os.remove(a)'": shell.Alarms, "python test_deploy.py": "",
	} {
		require.Equal(t, want, cmp.Or(follow(text).Hazards()...), text)
	}
}

func TestAnInterpretersCodeIsWhatTheTextGivesIt(t *testing.T) {
	t.Parallel()
	for _, text := range []string{"python -Bc a", "node --eval=a", "echo a | ruby", "echo a > b; node b", "cat > b <<'END'\na\nEND\n./b"} {
		steps := follow(text).Steps
		require.Equal(t, "a", strings.TrimSpace(steps[len(steps)-1].Code), text)
	}
}

func FuzzFollow(f *testing.F) {
	for _, table := range []map[string]string{known, unknown, followed} {
		for text := range table {
			f.Add(text)
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		trace := follow(text)
		for _, file := range trace.Files {
			require.True(t, path.IsAbs(file.Path) || strings.HasPrefix(file.Path, shell.Elsewhere), file.Path)
		}
		// Nothing that can be known hides a command on a later line.
		if joined := follow(text + "\n\nmarker"); trace.Unknown == "" && joined.Unknown == "" {
			require.True(t, slices.ContainsFunc(joined.Steps, func(s shell.Step) bool { return s.Name == "marker" }))
		}
	})
}
