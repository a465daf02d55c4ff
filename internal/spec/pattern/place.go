package pattern

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/andon/andon/internal/spec/policy"
	"github.com/andon/andon/internal/spec/toolcall"
)

// minDepth keeps "/etc" and a home folder, such as "/home/ada", from being offered whole.
const minDepth = 3

// Project is where a call was made. The same words, and even a tool of the same name, mean something else in another.
// Runs with neither a card nor a workspace share grants with each other, and with cards except for commands and file tools.
type Project struct {
	// Workspace is that of a run with no card, if it has one.
	Workspace string `json:"workspace,omitempty"`
	// Cards is set for a command or a file tool in a card's run. Each card's workspace is a copy of one project.
	Cards bool `json:"cards,omitempty"`
}

func (c Call) project() Project {
	switch {
	case c.Card != nil:
		return Project{Cards: c.usesFolder()}
	case c.Workspace == "":
		return Project{}
	}
	return Project{Workspace: path.Clean(c.Workspace)}
}

// usesFolder reports whether what a call does depends on where the agent is.
func (c Call) usesFolder() bool { return c.command() != "" || reachOf(c.Action) != noFiles }

// Place is a file, or a folder with all beneath it that is not hidden. Its path is from the
// workspace if it is in that, so that it means the same in each piece's own.
type Place struct {
	Path   string `json:"path"`
	Folder bool   `json:"folder,omitempty"`
}

// reach is what a coding agent's tool names.
type reach int

const (
	noFiles reach = iota
	files
	folders
	globs
)

func reachOf(tool string) reach {
	switch tool {
	case "Read", "Write", "Edit", "MultiEdit", "NotebookEdit", "apply_patch", "view_image", "read_file", "write_file", "replace":
		return files
	case "Grep", "LS", "grep_search", "list_directory":
		return folders
	case "Glob", "glob", "read_many_files":
		return globs
	}
	return noFiles
}

// withPlaces leaves any other call than a file tool's with a pattern that fits nothing.
func (p Pattern) withPlaces(call Call, narrow bool) Pattern {
	names := reachOf(p.Action)
	if names != files && names != folders {
		return Pattern{}
	}
	for _, file := range call.files() {
		place, folder := Place{Path: file}, file
		if names == files {
			folder = path.Dir(file)
		}
		if shallow := path.IsAbs(folder) && strings.Count(folder, "/") < minDepth; !narrow && !shallow && !isHidden(folder) && !isHidden(file) {
			place = Place{Path: folder, Folder: true}
		}
		if !slices.Contains(p.Places, place) {
			p.Places = append(p.Places, place)
		}
	}
	return p
}

func (p Pattern) holdsFiles(call Call) bool {
	used := call.files()
	return len(used) > 0 && !slices.ContainsFunc(used, func(file string) bool {
		return !slices.ContainsFunc(p.Places, func(place Place) bool { return place.holds(file) })
	})
}

func (p Place) holds(file string) bool {
	below, isBelow := strings.CutPrefix(file, p.Path+"/")
	return file == p.Path || (p.Folder && isBelow && !isHidden(below))
}

// isHidden is true of the workspace itself, which is ".".
func isHidden(file string) bool { return strings.Contains("/"+file, "/.") }

// files returns nil unless the text says where each of them is.
func (c Call) files() []string {
	used := policy.Paths(c.Proposal, c.Situation)
	for i, file := range used {
		if strings.HasPrefix(file, "~") || strings.ContainsAny(file, `\:`) {
			return nil
		}
		used[i] = c.place(file)
	}
	return used
}

// links lists where symbolic links lead from the paths of a shell's call. A file tool's are among its files.
func (c Call) links() []string {
	if !isShell(c.Action) {
		return nil
	}
	return each(toolcall.SeenIn(c.Observation).BehindLinks(policy.Paths(c.Proposal, c.Situation), c.Workspace), c.place)
}

// folder is where the agent says that it is, or else the workspace.
func (c Call) folder() string {
	return c.place(cmp.Or(toolcall.SeenIn(c.Observation).Dir, "."))
}

// place cleans a path, and takes it from the workspace if it is in that.
func (c Call) place(file string) string {
	if !path.IsAbs(c.Workspace) {
		return path.Clean(file)
	}
	if !path.IsAbs(file) {
		file = c.Workspace + "/" + file
	}
	file, workspace := path.Clean(file), path.Clean(c.Workspace)
	if file == workspace {
		return "."
	}
	return strings.TrimPrefix(file, workspace+"/")
}
