package shell

import (
	"path"
	"slices"
	"strings"
)

// maxWrappers bounds how many commands deep one command is looked for in another.
const maxWrappers = 5

var shells = []string{"sh", "bash", "dash", "zsh", "ksh"}

// wrapper is a program that takes a command for its last arguments.
type wrapper struct {
	// valued are its options that take the next argument.
	valued options
	// operands is how many stand before the command.
	operands int
	// plain is whether it runs the command just as it is written.
	plain bool
}

var wrappers = map[string]wrapper{
	"timeout": {valued: "-k -s --kill-after --signal", operands: 1, plain: true},
	"nice":    {valued: "-n", plain: true},
	"nohup":   {plain: true},
	"env":     {valued: "-u -C"},
	"sudo":    {valued: "-u -g"},
	"xargs":   {valued: "-I -n -P -L -d"},
	"exec":    {valued: "-a"},
	"command": {}, "builtin": {}, "setsid": {}, "stdbuf": {}, "time": {},
}

// unwrap records the command that another is given to run, and reports whether it took any.
// The wrapper is the last command so far.
func (r *reader) unwrap(name string, args []string) bool {
	name = path.Base(name)
	outer := len(r.Commands) - 1
	w, isWrapper := wrappers[name]
	text, isShell := scriptOf(name, args)
	if !isWrapper && !isShell || name == "command" && len(args) > 0 && strings.EqualFold(args[0], "-v") {
		return false
	}
	r.Commands[outer].Wraps = !w.plain
	if r.wrapped++; r.wrapped > maxWrappers {
		r.unknown("too many commands within one another")
	} else if isShell {
		r.include(text)
	} else if inner := r.skipOwn(w, args); len(inner) > 0 {
		r.command(inner[0], inner[1:]...)
	}
	r.wrapped--
	return true
}

// scriptOf returns the text that eval or a shell's -c is given.
func scriptOf(name string, args []string) (text string, found bool) {
	if name == "eval" {
		return strings.Join(args, " "), true
	}
	i := slices.IndexFunc(args, func(arg string) bool { return isOption(arg) && arg[1] != '-' && strings.Contains(arg, "c") })
	if i < 0 || i+1 == len(args) || !slices.Contains(shells, name) {
		return "", false
	}
	return args[i+1], true
}

// skipOwn returns the arguments that follow a wrapper's own.
func (r *reader) skipOwn(w wrapper, args []string) []string {
	for ; len(args) > 0; args = args[1:] {
		switch name, value, assigns := strings.Cut(args[0], "="); {
		case w.valued.has(args[0]) && len(args) > 1:
			args = args[1:]
		case strings.HasPrefix(args[0], "-"):
		case w.operands > 0:
			w.operands--
		case assigns && !w.plain:
			r.assign(name, value)
		default:
			return args
		}
	}
	return nil
}

// include adds what another text does.
func (r *reader) include(text string) {
	inner, err := parse(text, r.wrapped)
	if err != nil {
		r.unknown("more than can be read")
	}
	r.Commands = append(r.Commands, inner.Commands...)
	r.Redirects = append(r.Redirects, inner.Redirects...)
	r.Assignments = append(r.Assignments, inner.Assignments...)
	r.Globs = append(r.Globs, inner.Globs...)
	r.addPaths(inner.Paths...)
	r.unknown(inner.Unknown)
}
