// Package shell reads Bash text and says what it would run. It runs nothing, and looks at
// neither the environment nor the file system.
//
// [Parse] lists what a text says, word for word. [Follow] goes through it as a shell would,
// and so knows what its variables, loops and substitutions come to.
package shell

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

const (
	maxBytes = 256 << 10
	// maxDepth is in nodes of the syntax tree. Each link of a chain takes two.
	maxDepth = 1000
	// maxFrames leaves the parser room for any chain or nest of commands within maxDepth.
	maxFrames = 10 * maxDepth
	// framesPerByte is more than the parser recurses for any one byte. A parenthesis in arithmetic takes the most.
	framesPerByte = 100
)

var errTooDeep = errors.New("the command is nested or chained too deeply to be judged; split it up")

// Script is everything that a text may do, whichever branches it takes.
type Script struct {
	// Commands are in the order written, each before those substituted into it.
	Commands    []Command
	Redirects   []Redirect
	Assignments []Assignment
	// Globs are the arguments that the shell will replace with the names of matching files.
	Globs []string
	// Paths are the words that may name a file, sorted. A relative one is taken from where the
	// shell starts, after any cd. Only of well-known programs is an argument known to be no path.
	Paths []string
	// Unknown names the first thing that cannot be known from the text, and is empty if all can.
	// Where it is set the lists hold what is known, and may lack something.
	Unknown string
}

// Command is a program or builtin with its arguments, without quotes and escapes. An expansion
// appears as "$NAME", "${…}", "$(…)" or the like. Name is empty for a statement that only
// assigns or redirects.
type Command struct {
	Name string
	Args []string
	// Wraps is whether it is known to run code from its arguments, as "bash -c" and "find -exec"
	// do. What can be seen of that code follows it in the script.
	Wraps bool
}

// Redirect is a file that the shell itself opens.
type Redirect struct {
	Target string
	Writes bool
}

// Assignment sets a variable, for one command or for those that follow.
type Assignment struct {
	Name, Value string
}

// Parse reads a text. One that is not valid Bash is Unknown, with the statements before its
// mistake, which a shell may well run. Only a text too long or too deep to read is an error.
func Parse(text string) (Script, error) { return parse(text, 0) }

func parse(text string, wrapped int) (Script, error) {
	file, doubt, err := parseTree(text)
	if err != nil {
		return Script{}, err
	}
	r := reader{
		continued: strings.Contains(text, "\\\n"), wrapped: wrapped,
		tracker: pathTracker{named: map[syntax.Node][]string{}, entered: map[syntax.Node]string{}},
		literal: map[syntax.Node]bool{},
	}
	if wrapped == 0 {
		r.braceBudget = maxBraceBytes
	}
	r.unknown(doubt)
	syntax.Walk(file, r.visit)
	if r.tooDeep {
		return Script{}, errTooDeep
	}
	if len(r.Commands) == 0 && len(file.Stmts) > 0 {
		r.Commands = []Command{{}}
	}
	r.tracker.through(file, folders{"."})
	r.Paths = slices.Compact(slices.Sorted(slices.Values(r.tracker.paths)))
	return r.Script, nil
}

// parseTree returns the statements that can be read, and the first cause to doubt that they are all.
func parseTree(text string) (file *syntax.File, doubt string, err error) {
	if len(text) > maxBytes {
		return nil, "", fmt.Errorf("the command is longer than the %d KiB that can be judged; split it up", maxBytes>>10)
	}
	file, doubt = &syntax.File{}, misread(text)
	parser := syntax.NewParser(syntax.Variant(syntax.LangBash))
	// A here-document is filled in after its statement is yielded, so none is handed on before the end.
	for statement, err := range parser.StmtsSeq(stackGuard{strings.NewReader(text)}) {
		switch {
		case errors.Is(err, errTooDeep):
			return nil, "", errTooDeep
		case err != nil:
			doubt = cmp.Or(doubt, fmt.Sprintf("a syntax error (%.120q)", err))
		default:
			file.Stmts = append(file.Stmts, statement)
		}
	}
	return file, doubt, nil
}

// stackGuard ends the input once its reader has recursed too far. The parser has no limit
// of its own, but comes back for more text every kilobyte.
type stackGuard struct{ *strings.Reader }

func (g stackGuard) Read(p []byte) (int, error) {
	var frame [1]uintptr
	// To count the frames takes longer than to parse a short command.
	if given := int(g.Size()) - g.Len(); given*framesPerByte >= maxFrames && runtime.Callers(maxFrames, frame[:]) > 0 {
		return 0, errTooDeep
	}
	return g.Reader.Read(p)
}
