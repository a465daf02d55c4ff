package shell

import (
	"slices"
	"strings"
	"unicode"
)

// argumentUse is what one command does with its arguments.
type argumentUse struct {
	paths []string
	// dir is the folder that the program is told to work in, if any.
	dir   string
	wraps bool
	// options have their values, where they are known to take one. operands lack a pattern or a script.
	options  []option
	operands []string
	scripts  []string
}

// option is an argument that starts with "-", cut down to the name that may take a value.
type option struct {
	name, value string
	// joined is whether the value is in the same argument.
	joined bool
	// before are the short options that share the argument, as "-r" and "-n" do in "-rne".
	before []string
}

func (u *argumentUse) read(p program, args []string) {
	// An option that runs code counts wherever it stands, even after "--".
	u.wraps = u.wraps || slices.ContainsFunc(args, p.isRunning)
	if p.pathless {
		return
	}
	var operands, scripts []string
	scripted := p.scripted
	for i := 0; i < len(args); i++ {
		if args[i] == "--" {
			operands = append(operands, args[i+1:]...)
			break
		}
		if !isOption(args[i]) {
			operands = append(operands, args[i])
			continue
		}
		o := p.option(args[i])
		if !o.joined && i+1 < len(args) && (p.text.has(o.name) || p.enters.mayHave(o.name) || p.inline.mayHave(o.name)) {
			i++
			o.value = args[i]
		}
		u.options = append(u.options, o)
		switch {
		case p.text.has(o.name):
		case p.inline.mayHave(o.name):
			scripted, scripts = false, append(scripts, o.value)
		case p.enters.mayHave(o.name):
			u.dir, u.paths = Join(u.dir, o.value), append(u.paths, ".")
		default:
			scripted = scripted && !p.instead.mayHave(o.name)
			u.addPath(args[i])
			u.addPath(o.value)
			// An option may hold a list, as "-Wl,-Map,out.map" does.
			for _, item := range strings.Split(o.value, ",")[1:] {
				u.addPath(item)
			}
		}
	}
	if p.harmless != nil {
		// BSD's sed takes an empty suffix before its script.
		operands = slices.DeleteFunc(operands, func(operand string) bool { return operand == "" })
	}
	if scripted && len(operands) > 0 {
		scripts, operands = append(scripts, operands[0]), operands[1:]
	}
	u.operands, u.scripts = append(u.operands, operands...), append(u.scripts, scripts...)
	for _, operand := range operands {
		u.addPath(operand)
	}
	u.wraps = u.wraps || p.harmless != nil && slices.ContainsFunc(scripts, func(script string) bool { return !p.harmless(script) })
}

// has reports whether one of the options was given: alone, in a cluster or cut short.
func (u *argumentUse) has(names options) bool {
	return slices.ContainsFunc(u.options, func(o option) bool { return names.mayHave(o.name) || slices.ContainsFunc(o.before, names.has) })
}

// values returns what was given to some options.
func (u *argumentUse) values(names options) []string {
	var values []string
	for _, o := range u.options {
		if names.has(o.name) {
			values = append(values, o.value)
		}
	}
	return values
}

// addPath takes a word for a path, and what follows its "=" or "@" too.
func (u *argumentUse) addPath(word string) {
	_, value, _ := strings.Cut(word, "=")
	for _, file := range []string{word, value, strings.TrimPrefix(word, "@")} {
		if file != "" {
			u.paths = append(u.paths, file)
		}
	}
}

func isOption(arg string) bool { return len(arg) > 1 && arg[0] == '-' }

func (p program) isRunning(arg string) bool {
	if !isOption(arg) {
		return false
	}
	o := p.option(arg)
	return p.runs.has(arg) || p.runs.mayHave(o.name) || slices.ContainsFunc(o.before, p.runs.has)
}

func (p program) option(arg string) option {
	if p.singleDash {
		arg = "-" + strings.TrimLeft(arg, "-")
	}
	var o option
	if p.singleDash || strings.HasPrefix(arg, "--") {
		o.name, o.value, o.joined = strings.Cut(arg, "=")
		return o
	}
	o.value = arg[1:]
	for o.value != "" && isLetter(o.value[0]) && !p.takesValue(o.name) {
		o.before = append(o.before, o.name)
		o.name, o.value = "-"+o.value[:1], o.value[1:]
	}
	o.joined = o.value != ""
	return o
}

func (p program) takesValue(name string) bool {
	return p.text.has(name) || p.enters.has(name) || p.inline.has(name) || p.instead.has(name) || p.suffixed.has(name)
}

func isLetter(b byte) bool {
	return b <= unicode.MaxASCII && (unicode.IsLetter(rune(b)) || unicode.IsDigit(rune(b)))
}
