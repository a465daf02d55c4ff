// Package toolcall works out what a call of a coding agent's tool may do. It does no I/O: the hook
// looks at the file system, and what it saw comes with the call, so that a ruling can be repeated.
package toolcall

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/andon/andon/internal/spec/shell"
)

// Call is what a call may do. Its paths are clean, and start with "." in the workspace, "~" at home,
// "/tmp" in a temporary folder and "?" where the call does not tell. Each comes with the places
// that symbolic links lead to from it.
type Call struct {
	Steps       []shell.Step
	Assignments []shell.Assignment
	// Paths are all that it may use. It may read what is in those of Reads, and may write or remove Changes.
	Paths, Reads, Changes []string
	Hazards               []shell.Hazard
	// Detours are the paths that links lead from.
	Detours []Detour
	// Unknown names the first thing that cannot be known of a command, and is empty if all can.
	Unknown string
}

// Detour is a path as it is written, and a place that a symbolic link leads to from it.
type Detour struct{ From, To string }

// Leaves reports whether it leads out of the workspace.
func (d Detour) Leaves() bool { return inWorkspace(d.From) && !inWorkspace(d.To) }

func inWorkspace(file string) bool { return file == "." || strings.HasPrefix(file, "./") }

// fileTools says what the hosts' own tools do to the files that they name. Any other may do anything.
var fileTools = map[string]shell.Access{
	"Glob": 0, "glob": 0, "LS": 0, "list_directory": 0,
	"Read": shell.Reads, "read_file": shell.Reads, "read_many_files": shell.Reads, "view_image": shell.Reads,
	"Grep": shell.Reads, "grep_search": shell.Reads, "EnterWorktree": shell.Reads,
	"Write": shell.Changes, "write_file": shell.Changes,
}

// Read works out a call from its arguments and from what the hook saw.
func Read(tool string, arguments []byte, seen Seen, workspace string) Call {
	trace := follow(tool, arguments, seen.start(workspace, func(file string) bool { return slices.Contains(seen.Existing, file) }))
	call, places := Call{Steps: trace.Steps, Assignments: trace.Assignments, Unknown: trace.Unknown}, seen.places(workspace)
	for _, file := range trace.Files {
		spelled := places.of(file.Path)
		call.Paths = append(call.Paths, spelled...)
		// Listing is taken for reading where the word may be anything, even an option, or is not where it seems.
		reads := file.Access&shell.Reads != 0 || strings.HasPrefix(spelled[0], untold)
		for _, place := range spelled[1:] {
			detour := Detour{spelled[0], place}
			call.Detours, reads = append(call.Detours, detour), reads || detour.Leaves()
		}
		if reads {
			call.Reads = append(call.Reads, spelled...)
		}
		if file.Access&shell.Changes != 0 {
			call.Changes = append(call.Changes, spelled...)
		}
	}
	call.Paths, call.Reads, call.Changes = distinct(call.Paths), distinct(call.Reads), distinct(call.Changes)
	for i, step := range call.Steps {
		call.Steps[i].Paths = nil
		for _, file := range step.Paths {
			call.Steps[i].Paths = append(call.Steps[i].Paths, places.of(file)...)
		}
	}
	if call.Hazards = trace.Hazards(); call.sweeps() {
		call.Hazards = append(call.Hazards, shell.Sweeps)
	}
	return call
}

func follow(tool string, raw []byte, start shell.Start) shell.Trace {
	arguments := gjson.ParseBytes(raw)
	if folder := Folder(arguments); folder != "" {
		start.Dir = shell.Join(start.Dir, folder)
	}
	if IsShell(tool) || tool == "Monitor" {
		return shell.Follow(arguments.Get("command").String(), start)
	}
	access, isKnown := fileTools[tool]
	if !isKnown {
		access = shell.Reads | shell.Changes
	}
	files := Files(tool, arguments)
	if len(files) == 0 && isKnown {
		files = []string{"."}
	}
	if tool == "Grep" || tool == "grep_search" {
		for _, glob := range textsAt(arguments, "glob", "include", "include_pattern") {
			if !strings.HasPrefix(glob, "!") {
				files = append(files, files[0]+"/**/"+glob)
			}
		}
	}
	var trace shell.Trace
	for _, file := range files {
		if rest, atHome := strings.CutPrefix(file, "~/"); atHome && start.Home != "" {
			file = start.Home + "/" + rest
		}
		trace.Files = append(trace.Files, shell.File{Path: shell.Join(start.Dir, file), Access: access})
	}
	return trace
}

func distinct(texts []string) []string { return slices.Compact(slices.Sorted(slices.Values(texts))) }
