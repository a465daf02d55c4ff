package shell

import (
	"path"
	"slices"
	"strconv"
	"strings"
)

// launcher is a program that does no more than start the command in its last arguments, as long
// as it is given only these options.
type launcher struct {
	flags, valued options
	// operands is how many stand before the command.
	operands int
	// assigns is whether variables may stand before the command.
	assigns bool
	// fetcher is set if it may download the command's program. The command then keeps that name before it.
	fetcher string
}

var (
	nodeLauncher = launcher{flags: "-y -q --yes --no --no-install --quiet --bun", fetcher: "npx"}

	launchers = map[string]launcher{
		"timeout": {flags: "--foreground --preserve-status", valued: wrappers["timeout"].valued, operands: 1},
		"nice":    {valued: "-n"},
		"stdbuf":  {valued: "-i -o -e"},
		"time":    {flags: "-p -v -l"},
		"env":     {valued: "-u", assigns: true},
		"xargs":   {flags: "-0 -r -t --null --no-run-if-empty", valued: wrappers["xargs"].valued},
		"sudo":    {valued: wrappers["sudo"].valued, assigns: true},
		"nohup":   {}, "corepack": {}, "command": {}, "builtin": {}, "exec": {},

		"npx": nodeLauncher, "bunx": nodeLauncher, "npm exec": nodeLauncher, "pnpm exec": nodeLauncher, "pnpm dlx": nodeLauncher,
		"uvx":        {flags: "-q", fetcher: "uvx"},
		"uv run":     {flags: "-q --quiet --frozen --locked --no-sync --offline --dev --all-extras", valued: "--extra --group --package --project --python"},
		"poetry run": {}, "pipenv run": {}, "pdm run": {}, "bundle exec": {},
		"conda run": {flags: "--no-capture-output --live-stream", valued: "-n --name"},
	}
)

// launch follows the command that another starts, and reports whether there is one.
func (f *follower) launch(c Command, s state, input string) (outcome, bool) {
	if text, ok := scriptOf(c.Name, c.Args); ok && (c.Name == "eval" || isOption(c.Args[0])) {
		return f.launchShell(c, text, s, input), true
	}
	if c.Name == "python" && len(c.Args) > 1 && c.Args[0] == "-m" && !f.isOwnModule(c.Args[1], s) {
		return s.printing(f.run(c.Args[1:], s, input).output), true
	}
	l, leading, args, ok := launcherOf(c)
	if !ok {
		return outcome{}, false
	}
	var own argumentUse
	own.read(programs()[c.Name], leading)
	words, plain := f.skipOwn(l, args, &own, s)
	if len(words) == 0 && c.Name == "xargs" {
		words = []string{"echo"}
	} else if len(words) == 0 {
		return outcome{}, false
	}
	for _, file := range own.paths {
		f.use(s, file, Changes)
	}
	if !plain || own.wraps || c.Name == "sudo" {
		c.Wraps = true
		f.Steps = append(f.Steps, Step{Command: c})
	}
	switch {
	case c.Name == "xargs":
		return s.printing(f.launchEach(words, own.values("-I"), s, input)), true
	case l.fetcher != "":
		f.record(Command{Name: words[0], Args: words[1:]}, s, input)
		step := &f.Steps[len(f.Steps)-1]
		step.Name, step.Args = l.fetcher, words
		return s.printing(anyText), true
	case strings.HasSuffix(words[0], ".py"):
		words = append([]string{"python"}, words...)
	}
	o := f.run(words, s, input)
	return s.or(o.ended).printing(o.output), true
}

// isOwnModule reports whether a Python module is the project's. One with a dot is taken to be.
func (f *follower) isOwnModule(module string, s state) bool {
	if strings.Contains(module, ".") {
		return module != "http.server"
	}
	return !isElsewhere(s.dirs[0]) && slices.ContainsFunc([]string{module + ".py", module + "/__main__.py", "src/" + module + "/__main__.py"}, func(file string) bool {
		return f.start.Exists(path.Clean(Join(s.dirs[0], file)))
	})
}

func launcherOf(c Command) (l launcher, leading, args []string, ok bool) {
	if l, ok = launchers[c.Name]; ok {
		return l, nil, c.Args, !c.Is("command -v|-V")
	}
	if leading, args = programs()[c.Name].splitLeading(c.Args); len(args) == 0 {
		return l, nil, nil, false
	}
	l, ok = launchers[c.Name+" "+args[0]]
	return l, leading, args[1:], ok
}

// skipOwn returns the words that follow a launcher's own, and whether all of those are known.
func (f *follower) skipOwn(l launcher, args []string, own *argumentUse, s state) (words []string, plain bool) {
	for plain = true; len(args) > 0; args = args[1:] {
		name, value, assigns := strings.Cut(args[0], "=")
		switch {
		case args[0] == "--" || l.flags.has(args[0]):
		case isOption(args[0]):
			o := program{text: l.valued}.option(args[0])
			if plain = plain && l.valued.has(o.name); l.valued.has(o.name) && !o.joined && len(args) > 1 {
				args, o.value = args[1:], args[1]
			}
			own.options = append(own.options, o)
			own.addPath(o.value)
		case l.operands > 0:
			l.operands--
		case assigns && l.assigns:
			f.export(s, name, value)
			f.assign(s, name, value)
		default:
			return args, plain
		}
	}
	return nil, plain
}

// launchEach follows what xargs starts, and returns its output.
func (f *follower) launchEach(words, placeholders []string, s state, input string) string {
	if len(placeholders) == 0 {
		return f.run(slices.Concat(words, strings.Fields(strings.NewReplacer(`"`, "", "'", "", `\`, "").Replace(input))), s, "").output
	}
	for line := range strings.SplitSeq(input, "\n") {
		f.run(replaced(words, placeholders[len(placeholders)-1], line), s, "")
	}
	return anyText
}

// launchShell follows the text that eval or a shell's -c is given.
func (f *follower) launchShell(c Command, text string, s state, input string) outcome {
	if c.Name == "eval" {
		return f.text(text, s, input)
	}
	at := slices.Index(c.Args, text)
	if at != 1 {
		c.Wraps = true // Its other options may name more code.
		f.Steps = append(f.Steps, Step{Command: c})
	}
	inner := state{dirs: s.dirs}
	for _, set := range f.Assignments { // Any of them may have been exported.
		if _, known := inner.variables[set.Name]; !known && (publicVariables[set.Name] != "" || slices.Contains([]string{"HOME", "PWD", "TMPDIR"}, set.Name)) {
			inner = inner.with(set.Name, anyText)
		}
	}
	for i, arg := range c.Args[at+1 : min(at+11, len(c.Args))] {
		inner = inner.with(strconv.Itoa(i), arg)
	}
	return s.printing(f.text(text, inner, input).output)
}

// splitFind takes the commands that find starts out of its arguments. Its -delete is one too.
func splitFind(c Command) (rest Command, starts [][]string) {
	if c.Name != "find" {
		return c, nil
	}
	rest.Name = c.Name
	for args := c.Args; len(args) > 0; args = args[1:] {
		end := -1
		if args[0] == "-exec" {
			end = endOfExec(args)
		}
		switch {
		case args[0] == "-delete":
			starts = append(starts, []string{"rm", "{}"})
		case end > 1:
			starts, args = append(starts, args[1:end]), args[end:]
		default:
			rest.Args = append(rest.Args, args[0])
			continue
		}
		rest.Args = append(rest.Args, "-print")
	}
	return rest, starts
}

func endOfExec(args []string) int {
	for i, arg := range args {
		if arg == ";" || arg == "+" && args[i-1] == "{}" {
			return i
		}
	}
	return -1
}
