package shell

import (
	"cmp"
	"maps"
	"strings"
)

const (
	// maxWork bounds the following of one text, and so the trace that rules must go through within their
	// own limit. A statement, a word and each bytesPerWork of text cost one.
	maxWork      = 8000
	bytesPerWork = 16
)

// Start is what is known of the place where a shell starts. Home and Temp may be empty.
type Start struct {
	Dir, Home, Temp string
	// Exists reports whether there is a file at a path. It is asked only where that changes what a command does.
	Exists func(file string) bool
}

// Trace is everything that a text may do, with its variables, loops and substitutions worked out.
//
// What only the running command can tell is shown by a stand-in: "0" for a number, a glob for the
// names of files, "…" for one plain word, and "$(…)" for any text at all.
type Trace struct {
	Steps []Step
	Files []File
	// Assignments are all the variables that it sets.
	Assignments []Assignment
	// Unknown is as in [Script].
	Unknown string
}

// Step is a command as it will run. One that only starts another, such as "timeout 5" or "uv run",
// gives way to that other, and a program goes by its plain name wherever it is installed.
type Step struct {
	Command
	// Paths are the files that its arguments name.
	Paths []string
	// Code is what an interpreter or a script is given to read within the text.
	Code   string
	hazard Hazard
}

// File is a path that may be used. It starts with [Elsewhere] if the text does not tell where it is.
type File struct {
	Path   string
	Access Access
}

// Access is what may be done to a file. Zero is to look at its name and size, and no more.
type Access int

// The kinds of access, which can be combined.
const (
	Reads Access = 1 << iota
	Changes
)

// Follow goes through every branch of a text. One that is too long or too deep to read is Unknown.
func Follow(text string, start Start) Trace {
	f := follower{start: start, work: maxWork}
	f.text(text, state{dirs: folders{start.Dir}}, anyText)
	return f.Trace
}

type follower struct {
	Trace
	start Start
	work  int
	// depth counts the statements and commands that the present one is within.
	depth int
	// continued is whether some line of the text ends in a backslash.
	continued bool
	// documents are the here-documents, process substitutions and texts echoed to a file so far. Any may be run as a script.
	documents []string
	// jumps are the states in which a round of a loop may end early.
	jumps []state
}

func (f *follower) unknown(what string) { f.Unknown = cmp.Or(f.Unknown, what) }

// afford reports whether some more work may be done.
func (f *follower) afford(work int) bool {
	if f.work -= work; f.work < 0 || f.depth > maxDepth {
		f.unknown("more than can be followed")
		return false
	}
	return true
}

// state is what the shell may have at one point. It is never changed, only replaced.
type state struct {
	dirs      folders
	variables map[string]string
}

func (s state) with(name, value string) state {
	variables := map[string]string{}
	maps.Copy(variables, s.variables)
	variables[name] = value
	return state{s.dirs, variables}
}

// or is the state where two branches meet.
func (s state) or(other state) state {
	joint := state{s.dirs.or(other.dirs...), map[string]string{}}
	for _, side := range []state{s, other} {
		for name := range side.variables {
			a, inA := s.variables[name]
			b, inB := other.variables[name]
			switch {
			case inA && inB && a == b:
				joint.variables[name] = a
			case isDigits(a) && isDigits(b):
				joint.variables[name] = anyNumber
			default:
				joint.variables[name] = anyText
			}
		}
	}
	return joint
}

// outcome is what comes of a statement.
type outcome struct {
	// succeeded is the state if it succeeds, and ended the state however it ends.
	succeeded, ended state
	// output stands for what it prints.
	output string
}

func (s state) printing(output string) outcome { return outcome{s, s, output} }

func (f *follower) text(text string, s state, input string) outcome {
	file, doubt, err := parseTree(text)
	if err != nil {
		f.unknown("more than can be read")
		return s.printing(anyText)
	}
	f.unknown(doubt)
	f.continued = f.continued || strings.Contains(text, "\\\n")
	return f.statements(file.Stmts, s, input)
}
