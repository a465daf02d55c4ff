package wall

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const root = string(filepath.Separator)

type access int

const (
	hidden access = iota
	readOnly
	writable
	// linked is a symbolic link to the entry's source.
	linked
)

type entry struct {
	access access
	// source is what is shown, if it is not the path itself.
	source string
	// isFile is set for what is hidden and is no folder.
	isFile bool
}

// layout is the files as a program finds them: an entry holds for its path and all below, up to
// the next. Paths have their links resolved, so that a file cannot be shown under a second name.
type layout map[string]entry

// paths returns each path after those above it.
func (l layout) paths() []string { return slices.Sorted(maps.Keys(l)) }

// entryAt returns the entry that holds for a path.
func (l layout) entryAt(path string) entry {
	for {
		if found, ok := l[path]; ok || path == filepath.Dir(path) {
			return found
		}
		path = filepath.Dir(path)
	}
}

// accessAt says what can be done with the real file at a path. It is hidden where something else is shown.
func (l layout) accessAt(path string) access {
	if found := l.entryAt(path); found.source == "" {
		return found.access
	}
	return hidden
}

// apply adds paths, of which later ones win.
func (l layout) apply(all ...Paths) error {
	for _, paths := range all {
		for _, list := range []struct {
			paths []string
			to    access
		}{{paths.Write, writable}, {paths.Read, readOnly}, {paths.Hide, hidden}} {
			for _, path := range list.paths {
				if link := l.changeableLink(path); link != "" && list.to != hidden && l[root].access == hidden {
					return fmt.Errorf("the wall will not show %s, since programs can change where the link %s leads; name the real path", path, link)
				}
				l.set(path, list.to)
			}
		}
		for path, source := range paths.Substitute {
			if dir, err := filepath.EvalSymlinks(filepath.Dir(path)); err == nil {
				l[filepath.Join(dir, filepath.Base(path))] = entry{access: readOnly, source: source}
			}
		}
	}
	return nil
}

// changeableLink returns a link on the way to path that a program can change, and so an earlier one may have made, or "".
func (l layout) changeableLink(path string) string {
	const maxLinks = 40
	if !filepath.IsAbs(path) {
		return ""
	}
	at, rest := root, strings.Split(path, root)
	for links := 0; len(rest) > 0 && links < maxLinks; {
		next := filepath.Join(at, rest[0])
		rest = rest[1:]
		switch target, err := os.Readlink(next); {
		case err != nil:
			at = next
		case l.accessAt(at) == writable && (l[root].access == hidden || os.Geteuid() != 0 && mayWrite(at)):
			return next
		default:
			if filepath.IsAbs(target) {
				at = root
			}
			rest, links = append(strings.Split(target, root), rest...), links+1
		}
	}
	return ""
}

// set makes an entry for a path that exists, and has it found under the name that was given too.
func (l layout) set(path string, to access) {
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil || !filepath.IsAbs(resolved) {
		return
	}
	info, err := os.Stat(resolved)
	l[resolved] = entry{access: to, isFile: to == hidden && err == nil && !info.IsDir()}
	if to != hidden {
		l.link(path, resolved)
	}
}

func (l layout) link(path, resolved string) {
	if _, listed := l[filepath.Clean(path)]; !listed && filepath.IsAbs(path) && filepath.Clean(path) != resolved {
		l[filepath.Clean(path)] = entry{access: linked, source: resolved}
	}
}

// show makes a path readable, unless it can be read already, is hidden on purpose, or would bring all of a folder such as the home.
func (l layout) show(path string) {
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil || l.isHiddenOnPurpose(resolved) || l.changeableLink(path) != "" {
		return
	}
	for standIn, own := range l {
		if own.access == writable && own.source != "" && Within(standIn, resolved) {
			return
		}
	}
	if l.accessAt(resolved) == hidden {
		l[resolved] = entry{access: readOnly}
	}
	l.link(path, resolved)
}

// isHiddenOnPurpose tells what an entry hides from what no entry shows.
func (l layout) isHiddenOnPurpose(path string) bool {
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		if found, ok := l[path]; ok {
			return found.access == hidden
		}
	}
	return false
}

// pin keeps the folders above a hidden or read-only one from being renamed, after which the next program
// would find it under another path. A folder with an entry of its own cannot be.
func (l layout) pin(folder string) {
	resolved, err := filepath.EvalSymlinks(folder)
	if err != nil {
		return
	}
	for dir := filepath.Dir(resolved); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, listed := l[dir]; !listed && l.accessAt(dir) == writable && mayWrite(filepath.Dir(dir)) {
			l[dir] = entry{access: writable}
		}
	}
}

// needed returns the paths whose entries change what is there, each after those above it.
func (l layout) needed() []string {
	l = maps.Clone(l)
	for _, path := range l.paths() {
		if path == root {
			continue
		}
		switch own, above := l[path], filepath.Dir(path); {
		case own.access == hidden && l.accessAt(above) == hidden:
			delete(l, path)
		case own.access == linked && (l.accessAt(above) != hidden || l.entryAt(above).access == linked):
			delete(l, path) // The real link is there.
		}
	}
	return l.paths()
}
