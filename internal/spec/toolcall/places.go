package toolcall

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/andon/andon/internal/spec/shell"
)

const (
	sharedTemp = "/tmp"
	// untold starts a path whose place the call does not tell.
	untold = "?"
)

var (
	// climbingSearch matches a path that goes up from a depth that is not known.
	climbingSearch = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?s)\*\*.*/\.\.(/|$)`) })
	// homeSettings matches what is no part of any project, even for a conversation that was started at home.
	homeSettings = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^/(\.|(Library|AppData)(/|$))`) })
	// lastDrive matches up to the last point at which a path starts anew on Windows.
	lastDrive = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?s)^(?:.*/)?([A-Za-z]):/`) })
)

// root is a folder from which paths are spelled.
type root struct{ dir, name string }

// places spells paths alike on every machine.
type places struct {
	seen Seen
	// roots has the deepest first.
	roots   []root
	windows bool
}

func (s Seen) places(workspace string) places {
	s.compared = new(0)
	p := places{seen: s, windows: lastDrive().MatchString(strings.ReplaceAll(workspace, `\`, "/")) && !path.IsAbs(workspace)}
	for _, r := range []root{{workspace, "."}, {s.claudeDir(), "~/.claude"}, {s.Home, "~"}, {s.Temp, sharedTemp}, {sharedTemp, sharedTemp}} {
		if dir := p.slashed(r.dir); path.IsAbs(dir) && (dir != "/" || r.name == ".") {
			p.roots = append(p.roots, root{path.Clean(dir), r.name}, root{s.resolve(dir)[0], r.name})
		}
	}
	slices.SortStableFunc(p.roots, func(a, b root) int { return len(b.dir) - len(a.dir) })
	return p
}

// slashed writes a path of Windows as Git Bash does.
func (p places) slashed(file string) string {
	if !p.windows {
		return file
	}
	file = strings.ReplaceAll(file, `\`, "/")
	if drive := lastDrive().FindStringSubmatch(file); drive != nil {
		return "/" + strings.ToLower(drive[1]) + "/" + file[len(drive[0]):]
	}
	return file
}

// of returns a path as it is written, and wherever else links lead from it.
func (p places) of(file string) []string {
	if file = p.slashed(file); climbingSearch().MatchString(file) {
		file = shell.Elsewhere + "/" + file
	}
	spelled := []string{p.spell(file)}
	if len(p.seen.Links) > 0 && path.IsAbs(file) {
		for _, place := range p.seen.resolve(file) {
			spelled = append(spelled, p.spell(place))
		}
	}
	return slices.Compact(spelled)
}

func (p places) spell(file string) string {
	if !path.IsAbs(file) {
		return strings.TrimSuffix(untold+path.Clean("/"+strings.TrimPrefix(file, shell.Elsewhere)), "/")
	}
	file = path.Clean(file)
	for _, r := range p.roots {
		if rest, inside := below(file, r.dir); inside && r.name == sharedTemp && p.isBesideARoot(r.dir, rest) {
			return untold + file
		} else if inside && r.name == "." && p.isHome(r.dir) && homeSettings().MatchString(rest) {
			return "~" + rest
		} else if inside {
			return r.name + rest
		}
	}
	return file
}

func (p places) isHome(dir string) bool { return slices.Contains(p.roots, root{dir, "~"}) }

// isBesideARoot reports whether a path in a temporary folder shares a folder there with the workspace
// or with home. It is then somebody's work, such as another piece's worktree, and no scratch file.
func (p places) isBesideARoot(temp, rest string) bool {
	top, _, _ := strings.Cut(strings.TrimPrefix(rest, "/"), "/")
	return top != "" && slices.ContainsFunc(p.roots, func(r root) bool {
		_, shares := below(r.dir, temp+"/"+top)
		return shares && r.name != sharedTemp
	})
}

// below returns what follows a folder in a path that is in it: nothing, or a slash and more.
func below(file, dir string) (rest string, inside bool) {
	rest, inside = strings.CutPrefix(file, strings.TrimSuffix(dir, "/"))
	return rest, inside && (rest == "" || rest[0] == '/')
}
