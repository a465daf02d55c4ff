package toolcall

import (
	"cmp"
	"encoding/json"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/andon/andon/internal/spec/shell"
)

const (
	// maxHops bounds the links that are followed from one path, as a system's own limit does.
	maxHops = 256
	// maxLinks bounds those that one observation reports.
	maxLinks = 500
	// maxComparisons bounds the matching of globs with links for one call, which the gate does under a lock.
	maxComparisons = 200_000
)

// Seen is the data of the observation that the hook sends with a call.
type Seen struct {
	// Dir is the folder that the agent is in.
	Dir  string `json:"cwd"`
	Home string `json:"home,omitempty"`
	Temp string `json:"temp,omitempty"`
	// ClaudeDir is where Claude Code keeps its files, if that is not ~/.claude.
	ClaudeDir string `json:"claudeDir,omitempty"`
	// Links has the target of each symbolic link on the way to these folders and to the call's paths.
	Links map[string]string `json:"links,omitempty"`
	// Existing has the files whose being there changes what the call does.
	Existing []string `json:"existing,omitempty"`

	// compared counts toward maxComparisons, for all copies.
	compared *int
}

// SeenIn takes what it can from an observation, which any program may have sent.
func SeenIn(observation []byte) Seen {
	var seen Seen
	_ = json.Unmarshal([]byte(gjson.GetBytes(observation, "data").Raw), &seen) // A field of another type is left empty.
	seen.Dir = gjson.GetBytes(observation, "data.cwd").String()
	return seen
}

// FileSystem is where an agent works.
type FileSystem interface {
	Exists(file string) bool
	// Links returns the targets of the symbolic links that a path or a glob names, by their paths.
	Links(glob string) map[string]string
}

// Look adds all that [Read] will need to know of the file system for a call.
func (s Seen) Look(tool string, arguments []byte, in FileSystem) Seen {
	trace := follow(tool, arguments, s.start("", func(file string) bool {
		exists := in.Exists(file)
		if exists {
			s.Existing = append(s.Existing, file)
		}
		return exists
	}))
	// The folders come with every call, so that most calls of a conversation have one observation.
	files := []string{s.Dir, s.Home, s.Temp, s.claudeDir(), sharedTemp}
	for _, file := range trace.Files {
		files = append(files, file.Path)
	}
	s.Existing, s.Links = distinct(s.Existing), map[string]string{}
	asked := map[string]map[string]string{}
	for _, file := range distinct(files) {
		resolve(file, func(glob string) map[string]string {
			if _, done := asked[glob]; !done {
				asked[glob] = in.Links(glob)
				if len(s.Links)+len(asked[glob]) > maxLinks {
					asked[glob] = map[string]string{glob: shell.Elsewhere}
				}
				maps.Copy(s.Links, asked[glob])
			}
			return asked[glob]
		})
	}
	return s
}

// BehindLinks returns where links lead from some paths. A place in the workspace, at home or in a
// temporary folder is spelled from that folder, even if it is itself behind a link, as /tmp is on macOS.
func (s Seen) BehindLinks(files []string, workspace string) []string {
	if len(s.Links) == 0 {
		return nil
	}
	s.compared = new(0)
	var behind []string
	for _, file := range files {
		for _, place := range s.resolve(file) {
			if place = s.fromUsualFolder(place, workspace); place != path.Clean(file) {
				behind = append(behind, place)
			}
		}
	}
	return behind
}

func (s Seen) fromUsualFolder(place, workspace string) string {
	for _, dir := range []string{workspace, s.Home, s.Temp, sharedTemp} {
		if rest, inside := below(place, s.resolve(dir)[0]); inside && path.IsAbs(dir) {
			return path.Clean(dir + "/" + rest)
		}
	}
	return place
}

func (s Seen) start(workspace string, exists func(string) bool) shell.Start {
	return shell.Start{Dir: cmp.Or(s.Dir, workspace, shell.Elsewhere), Home: s.Home, Temp: s.Temp, Exists: exists}
}

func (s Seen) claudeDir() string {
	if s.ClaudeDir != "" || s.Home == "" {
		return s.ClaudeDir
	}
	return s.Home + "/.claude"
}

func (s Seen) resolve(file string) []string {
	return resolve(file, func(glob string) map[string]string {
		if *s.compared += 1 + len(glob)/64; *s.compared > maxComparisons {
			return map[string]string{glob: shell.Elsewhere}
		}
		found := map[string]string{}
		if target, ok := s.Links[glob]; ok {
			found[glob] = target
		}
		if IsGlob(glob) {
			for link, target := range s.Links {
				if *s.compared += 1 + len(glob)*len(link)/1024; *s.compared > maxComparisons {
					return map[string]string{glob: shell.Elsewhere}
				}
				if matches, _ := path.Match(glob, link); matches {
					found[link] = target
				}
			}
		}
		return found
	})
}

// IsGlob reports whether a path may stand for others. It may be a file's own name too, as "[id]" is.
func IsGlob(file string) bool { return strings.ContainsAny(file, "*?[") }

// resolve returns the real places of a path: at least one, and more only for a glob. It does not
// look below "**", where a search does not follow links either.
func resolve(file string, links func(glob string) map[string]string) []string {
	if !path.IsAbs(file) {
		return []string{path.Clean(file)}
	}
	var places []string
	hops := 0
	var walk func(dir string, rest []string)
	walk = func(dir string, rest []string) {
		for i, segment := range rest {
			if dir = path.Join(dir, segment); strings.Contains(segment, "**") {
				dir = path.Join(append([]string{dir}, rest[i+1:]...)...)
				break
			}
			found := links(dir)
			if len(found) == 0 {
				continue
			}
			for _, link := range slices.Sorted(maps.Keys(found)) {
				target := shell.Join(path.Dir(link), found[link])
				if hops++; hops > maxHops || !path.IsAbs(target) {
					places = append(places, shell.Elsewhere)
				} else {
					walk("/", slices.Concat(strings.Split(target, "/"), rest[i+1:]))
				}
			}
			if !IsGlob(dir) || found[dir] == shell.Elsewhere {
				return
			}
		}
		places = append(places, dir)
	}
	walk("/", strings.Split(file, "/"))
	return places
}
