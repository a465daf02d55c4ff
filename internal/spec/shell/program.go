package shell

import (
	"path"
	"slices"
	"strings"
	"sync"
)

// options lists option names, with spaces between them.
type options string

func (o options) has(name string) bool { return slices.Contains(strings.Fields(string(o)), name) }

// mayHave also takes a long option by any beginning of its name, as many programs do.
func (o options) mayHave(name string) bool {
	return slices.ContainsFunc(strings.Fields(string(o)), func(listed string) bool {
		return listed == name || len(name) > 2 && strings.HasPrefix(name, "--") && strings.HasPrefix(listed, name)
	})
}

// program is what is known of a program's arguments. Of the zero value nothing is, so each
// argument may be a path.
type program struct {
	// leading may stand before the subcommand. A name may end in "*".
	leading options
	// runs have the program run another, or code.
	runs options
	// text take a value that is no path.
	text options
	// enters take a folder, from which the program takes other paths.
	enters options
	// suffixed take a value only if it is joined to them.
	suffixed options

	// scripted is whether the first operand is a pattern or a script. It is a path after all
	// if the script comes with one of the options inline, or if one of instead is there.
	scripted        bool
	inline, instead options
	// harmless reports whether a script runs nothing and opens no file. Nil says that none can.
	harmless func(script string) bool

	// singleDash is whether "-name" is one option, and not four.
	singleDash bool
	// pathless is whether no argument is a path.
	pathless bool
}

// programs is keyed by name, or by name and subcommand.
var programs = sync.OnceValue(func() map[string]program {
	const context = "-A -B -C -m --after-context --before-context --context --max-count "
	grep := program{scripted: true, inline: "-e --regexp", instead: "-f --file --exclude-from", text: context + "--include --exclude --exclude-dir"}
	history := program{text: "-S -G -L --grep --format --pretty --author"}
	message := program{text: "-m --message"}
	packages := program{
		leading: "-s -r -w --silent --workspace --filter --prefix --cwd --dir -C",
		enters:  "--prefix --cwd --dir -C", text: "-w --workspace --filter",
		runs: "--script-shell --node-options --call --package",
	}
	compiler := program{runs: "-wrapper"}
	maven := program{leading: "-q -B -o -am -pl -D*", text: "-pl"}
	gradle := program{leading: "-q --offline --no-daemon", text: "--tests -x"}
	return map[string]program{
		"echo": {pathless: true}, "tr": {pathless: true}, "printf": {pathless: true, runs: "-v"},
		"cut":  {text: "-d --delimiter"},
		"sort": {text: "-t -k", runs: "--compress-program --files0-from"},
		"tree": {text: "-I -P"},
		"grep": grep, "egrep": grep, "fgrep": grep,
		"rg": {
			scripted: true, inline: "-e --regexp", instead: "-f --file --files --ignore-file", runs: "--pre --hostname-bin",
			text: context + "-g -t -T -r --glob --iglob --type --type-not --replace",
		},
		"fd": {text: "-e -E -t --exclude", runs: "-x -X --exec --exec-batch"},
		"find": {
			singleDash: true, runs: "-exec -execdir -ok -okdir -files0-from",
			text: "-name -iname -path -ipath -wholename -regex -iregex -printf",
		},
		"sed": {scripted: true, inline: "-e --expression", runs: "-f --file", text: "-l --line-length", suffixed: "-i", harmless: harmlessSed},
		"awk": {scripted: true, text: "-F -v", runs: "-f -e -i -l -E -W --file --source --include --load --exec", harmless: harmlessAwk},
		"jq":  {scripted: true, instead: "-f -L --from-file --rawfile --slurpfile", harmless: harmlessJq},

		"git":        {leading: "-C -P --no-pager", enters: "-C"},
		"git commit": message, "git merge": message, "git stash": message, "git tag": message,
		"git log": history, "git show": history,
		"git grep":   {scripted: true, inline: "-e", instead: "-f", text: context, runs: "-O --open-files-in-pager"},
		"git rebase": {runs: "-x --exec"},

		"go":    {singleDash: true, leading: "-C", enters: "-C", text: "-run -skip -bench", runs: "-exec -toolexec -vettool"},
		"cargo": {leading: "-q +*", runs: "--config -Z"},
		"make":  {leading: "-s -k -B -j* -C", enters: "-C --directory", runs: "-f -E --file --makefile --eval"},
		"npm":   packages, "pnpm": packages, "yarn": packages,
		"node":   {runs: "-e -p --eval --print --import --loader"},
		"pytest": {text: "-k -m"},

		"cc": compiler, "gcc": compiler, "g++": compiler,
		"mvn": maven, "mvnw": maven, "gradle": gradle, "gradlew": gradle,
		"cmake": {suffixed: "-B -D -G -S", runs: "-E -P"},
		"ctest": {text: "-R -E -L", runs: "-D -M -S -T --dashboard --script --test-action --test-model --build-and-test"},
		"meson": {runs: "--wrapper"},
		"ninja": {leading: "-j* -C", enters: "-C"},
	}
})

// splitLeading splits a command's arguments into the options before its subcommand and the rest.
func (p program) splitLeading(args []string) (leading, rest []string) {
	n := 0
	for n < len(args) {
		option, _, joined := strings.Cut(args[n], "=")
		if !slices.ContainsFunc(strings.Fields(string(p.leading)), func(listed string) bool { return fits(listed, option) }) {
			break
		}
		if n++; !joined && n < len(args) && (p.enters.has(option) || p.text.has(option)) {
			n++
		}
	}
	return args[:n], args[n:]
}

// readArguments returns the paths that a command may use, and whether it runs code that is not
// itself a command of the text.
func readArguments(name string, args []string) (paths []string, wraps bool) {
	var u argumentUse
	base := path.Base(name)
	p := programs()[base]
	leading, rest := p.splitLeading(args)
	u.read(p, leading)
	if len(rest) > 0 {
		if sub, ok := programs()[base+" "+rest[0]]; ok {
			p, rest = sub, rest[1:]
		}
	}
	u.read(p, rest)

	for _, file := range u.paths {
		if !isStream(file) || slices.Contains([]string{"rm", "mv", "ln", "chmod"}, base) {
			paths = append(paths, file, Join(u.dir, file))
		}
	}
	return paths, u.wraps
}

// isStream reports whether a path is one that any command may use, and that is no file.
func isStream(file string) bool {
	return file == "/dev/null" || file == "/dev/stdout" || file == "/dev/stderr"
}
