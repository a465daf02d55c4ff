package shell

import (
	"path"
	"strings"
)

// Is reports whether the command starts as a shape such as "git status|diff" says.
//
// Each word of the shape lists what may stand there, with "|" between. A "*" stands for any
// characters but a space, "=" and a "-" at the start. Options that are known to come before a
// subcommand, as in "git -C src status", are passed over. A last word "$" means that nothing
// follows, and "..." that all that follows is an option or fits the word before.
func (c Command) Is(shape string) bool {
	wanted := strings.Fields(shape)
	if len(wanted) == 0 || !fits(wanted[0], c.Name) {
		return false
	}
	_, args := programs()[path.Base(c.Name)].splitLeading(c.Args)
	for i, word := range wanted[1:] {
		switch last := i == len(wanted)-2; {
		case last && word == "$":
			return len(args) == 0
		case last && word == "...":
			return programs()[path.Base(c.Name)].operandsFit(wanted[i], args)
		case len(args) == 0 || !fits(word, args[0]):
			return false
		}
		args = args[1:]
	}
	return true
}

// operandsFit passes over options, and the values of those that are known to take one.
func (p program) operandsFit(choices string, args []string) bool {
	for i := 0; i < len(args); i++ {
		if p.text.has(args[i]) {
			i++
		} else if !isOption(args[i]) && !fits(choices, args[i]) {
			return false
		}
	}
	return true
}

func fits(choices, word string) bool {
	for choice := range strings.SplitSeq(choices, "|") {
		if isOption(choice) == isOption(word) && fitsStars(choice, word) {
			return true
		}
	}
	return false
}

func fitsStars(choice, word string) bool {
	if !strings.Contains(choice, "*") {
		return choice == word
	}
	parts := strings.Split(choice, "*")
	rest, ok := strings.CutPrefix(word, parts[0])
	for i, part := range parts[1:] {
		at := strings.Index(rest, part)
		if i == len(parts)-2 {
			at = strings.LastIndex(rest, part)
		}
		if !ok || at < 0 || strings.ContainsAny(rest[:at], "= \t\n") {
			return false
		}
		rest = rest[at+len(part):]
	}
	return ok && rest == ""
}
