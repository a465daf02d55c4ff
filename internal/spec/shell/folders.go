package shell

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

const (
	// Elsewhere stands for a place that the text does not tell. Like any path that starts so, it is within no folder.
	Elsewhere = "~"
	// maxFolders bounds the folders that the shell may be in at one point of a text.
	maxFolders = 8
	// maxFolderBytes bounds the name of one, which is repeated in every path taken from it.
	maxFolderBytes = 512
)

// Join takes a relative file from dir, which may be relative too, or empty.
func Join(dir, file string) string {
	switch {
	case dir == "" || dir == "." || path.IsAbs(file) || strings.HasPrefix(file, Elsewhere):
		return file
	case len(dir) > maxFolderBytes:
		return Elsewhere
	default:
		return dir + "/" + file
	}
}

// folders are where the shell may be, from where it started.
type folders []string

func (f folders) or(others ...string) folders {
	all := slices.Compact(slices.Sorted(slices.Values(slices.Concat(f, others))))
	if len(all) > maxFolders {
		return folders{Elsewhere}
	}
	return all
}

// pathTracker follows cd through a text, and takes each path from wherever the shell may then be.
type pathTracker struct {
	// named has the paths that each node names, and entered the folder that it changes to.
	named   map[syntax.Node][]string
	entered map[syntax.Node]string
	paths   []string
}

// statement returns where the shell may be if the statement succeeds, and however it ends.
func (t *pathTracker) statement(stmt *syntax.Stmt, from folders) (succeeded, ended folders) {
	for _, redirect := range stmt.Redirs {
		t.through(redirect, from)
	}
	succeeded, ended = t.command(stmt.Cmd, from)
	if stmt.Negated || stmt.Background {
		return ended, ended
	}
	return succeeded, ended
}

func (t *pathTracker) command(cmd syntax.Command, from folders) (succeeded, ended folders) {
	if cmd == nil {
		return from, from
	}
	if chain, ok := cmd.(*syntax.BinaryCmd); ok && chain.Op == syntax.AndStmt {
		midway, stopped := t.statement(chain.X, from)
		succeeded, ended = t.statement(chain.Y, midway)
		return succeeded, ended.or(stopped...)
	}
	ended = t.through(cmd, from)
	switch cmd.(type) {
	case *syntax.Subshell:
		return from, from
	case *syntax.ForClause, *syntax.WhileClause, *syntax.FuncDecl:
		if !slices.Equal(ended, from) {
			t.paths = append(t.paths, Elsewhere) // Each round starts where the last one ended.
		}
	}
	target, enters := t.entered[cmd]
	if !enters {
		return ended, ended
	}
	for _, dir := range ended {
		succeeded = succeeded.or(Join(dir, target))
	}
	return succeeded, ended.or(succeeded...)
}

// through takes the statements within a node in order, as if any of them might fail.
func (t *pathTracker) through(root syntax.Node, dirs folders) folders {
	syntax.Walk(root, func(node syntax.Node) bool {
		if stmt, ok := node.(*syntax.Stmt); ok {
			_, dirs = t.statement(stmt, dirs)
			return false
		}
		for _, file := range t.named[node] {
			for _, dir := range dirs {
				t.paths = append(t.paths, Join(dir, file))
			}
		}
		return true
	})
	return dirs
}

// destination returns the folder that a command may leave the shell in.
func destination(name string, args []string) (dir string, moves bool) {
	if name == "cd" && len(args) == 1 && args[0] != "" && !strings.ContainsAny(args[0][:1], "-+") {
		return args[0], true
	}
	if name == "source" || name == "." {
		// Python's script for entering a virtual environment is taken to be what its name says.
		return Elsewhere, len(args) != 1 || !strings.HasSuffix(args[0], "/bin/activate")
	}
	return Elsewhere, slices.Contains([]string{"cd", "pushd", "popd", "eval"}, name)
}
