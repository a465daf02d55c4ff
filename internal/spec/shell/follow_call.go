package shell

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

var (
	// installed are the folders from which a program is what its name says.
	installed = pattern(`^(/usr|/usr/local|/opt/homebrew)?/s?bin/$|` +
		`(^|/)(([\w.-]*(env|conda)[\w.-]*|envs/[\w.-]+|versions(/node)?/v?[\d.]+)/(bin|Scripts)|vendor/bin)/$`)
	versioned = pattern(`^(python|pip)[\d.]*(\.exe)?$`)
	isURL     = pattern(`^[a-zA-Z][\w+.-]*://`)
)

func (f *follower) call(call *syntax.CallExpr, s state, input string) outcome {
	words, inner := f.fields(call.Args, s), s
	for _, assignment := range call.Assigns {
		if len(words) > 0 && words[0] == "read" && assignment.Name.Value == "IFS" {
			f.word(assignment.Value, s)
			continue
		}
		inner = f.assignment(assignment, inner, len(words) > 0)
	}
	if len(words) == 0 {
		return inner.printing("")
	}
	if len(call.Assigns) > 0 && slices.Contains(words, "eval") {
		f.unknown("a variable that is set for eval")
	}
	return f.run(words, s, input)
}

func (f *follower) assignment(a *syntax.Assign, s state, exported bool) state {
	if what := unknowable(a); what != "" {
		f.unknown(what)
		f.within(a, s)
		return s
	}
	value := f.word(a.Value, s)
	if a.Append {
		value = f.variable(a.Name.Value, s) + value
	}
	if exported {
		f.export(s, a.Name.Value, value)
	}
	return f.assign(s, a.Name.Value, value)
}

func (f *follower) assign(s state, name, value string) state {
	if runningSubscript().MatchString(value) || name == "IFS" {
		f.unknown("an array, or a change to how words are split")
	}
	f.Assignments = append(f.Assignments, Assignment{Name: name, Value: value})
	return s.with(name, value)
}

// export takes a value that programs will see for a list of paths, unless it is an address or says
// where programs are.
func (f *follower) export(s state, name, value string) {
	if name == "PATH" || isURL().MatchString(value) {
		return
	}
	for file := range strings.SplitSeq(value, ":") {
		// Modules from a place that is not told are no riskier than a script's own imports.
		if file != "" && !isStream(file) && (name != "PYTHONPATH" || file != anyText) {
			f.use(s, file, Reads|Changes)
		}
	}
}

func (f *follower) declaration(clause *syntax.DeclClause, s state) outcome {
	step := Step{Command: Command{Name: clause.Variant.Value}}
	for _, arg := range clause.Args {
		switch {
		case arg.Name == nil:
			f.unknown("a declaration with options or quotes")
			f.word(arg.Value, s)
		case arg.Naked:
			f.export(s, arg.Name.Value, f.variable(arg.Name.Value, s))
			step.Args = append(step.Args, arg.Name.Value)
		default:
			s = f.assignment(arg, s, true)
			step.Args = append(step.Args, arg.Name.Value)
		}
	}
	f.Steps = append(f.Steps, step)
	return s.printing(anyText)
}

// run follows a command whose words are settled.
func (f *follower) run(words []string, s state, input string) outcome {
	f.depth++
	defer func() { f.depth-- }()
	if !f.afford(len(words)) {
		return s.printing(anyText)
	}
	if strings.ContainsAny(words[0], "*?") || strings.Contains(words[0], unread) {
		f.unknown("a command whose name is made as it runs")
	}
	c := f.identify(words, s)
	if namesArray(c.Name, c.Args) {
		f.unknown("an array")
	}
	if o, launched := f.launch(c, s, input); launched {
		return o
	}
	c, starts := splitFind(c)
	output := f.record(c, s, input)
	for _, words := range starts {
		for found := range strings.Lines(output) {
			f.run(replaced(words, "{}", strings.TrimSuffix(found, "\n")), s, anyText)
		}
	}
	if len(starts) > 0 {
		output = anyText
	}
	return f.changeShell(c, s, input, output)
}

// identify gives an installed program its plain name. The project's own keep their paths, and so
// does a virtual environment's pip, which installs elsewhere than the system's.
func (f *follower) identify(words []string, s state) Command {
	dir, name := path.Split(words[0])
	switch {
	case dir == "":
	case strings.HasSuffix(dir, "node_modules/.bin/"):
		return Command{Name: "npx", Args: append([]string{name}, words[1:]...)}
	case !installed().MatchString(dir) || strings.HasPrefix(name, "pip") && strings.Contains(dir, "env"):
		// What it does is as unknown as what it is, so it must be where the command may write.
		f.use(s, words[0], Changes)
		name = words[0]
	}
	if found := versioned().FindStringSubmatch(name); found != nil {
		name = found[1]
	}
	if name == "docker" && len(words) > 1 && words[1] == "compose" {
		return Command{Name: "docker-compose", Args: words[2:]}
	}
	return Command{Name: name, Args: words[1:]}
}

// changeShell does what a builtin does to the shell's folder and variables.
func (f *follower) changeShell(c Command, s state, input, output string) outcome {
	if c.Name == "read" {
		names := slices.DeleteFunc(slices.Clone(c.Args), func(arg string) bool { return arg == "-r" })
		if len(names) != 1 || strings.Contains(input, "\n") {
			input = anyText
		}
		for _, name := range names {
			s = f.assign(s, name, input)
		}
		return s.printing("")
	}
	if c.Name == "break" || c.Name == "continue" {
		f.jumps = append(f.jumps, s)
	}
	if c.Name == "unset" {
		for _, name := range c.Args {
			s = f.assign(s, name, "")
		}
	}
	target, moves := destination(c.Name, c.Args)
	if !moves {
		return s.printing(output)
	}
	moved := state{variables: s.variables}
	for _, dir := range f.use(s, target, 0) {
		if !isElsewhere(dir) && !strings.Contains(dir, "**") {
			dir = path.Clean(dir) // As cd itself does, before it follows any link.
		}
		moved.dirs = moved.dirs.or(dir)
	}
	return outcome{moved, moved.or(s), ""}
}

// use notes a file, and returns where it may be.
func (f *follower) use(s state, file string, access Access) []string {
	if strings.Contains(file, unread) {
		file = Elsewhere + "/" + file
	}
	var places []string
	// A word may turn out empty, which makes "$CI/etc" start at the root.
	for _, file := range slices.Compact([]string{file, cmp.Or(strings.ReplaceAll(file, anyWord, ""), file)}) {
		for _, dir := range s.dirs {
			places = append(places, Join(dir, file))
			f.Files = append(f.Files, File{Join(dir, file), access})
		}
	}
	return places
}

func isElsewhere(file string) bool { return strings.HasPrefix(file, Elsewhere) }

func replaced(words []string, old, with string) []string {
	out := make([]string, len(words))
	for i, word := range words {
		out[i] = strings.ReplaceAll(word, old, with)
	}
	return out
}
