package wall

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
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
func (l layout) apply(all ...Paths) {
	for _, paths := range all {
		for _, path := range paths.Read {
			l.set(path, readOnly)
		}
		for _, path := range paths.Write {
			l.set(path, writable)
		}
		for _, path := range paths.Hide {
			l.set(path, hidden)
		}
		for path, source := range paths.Substitute {
			if dir, err := filepath.EvalSymlinks(filepath.Dir(path)); err == nil {
				l[filepath.Join(dir, filepath.Base(path))] = entry{access: readOnly, source: source}
			}
		}
	}
}

// set makes an entry for a path that exists, and has it found under the name that was given too.
func (l layout) set(path string, to access) {
	real, err := filepath.EvalSymlinks(path)
	if err != nil || !filepath.IsAbs(real) {
		return
	}
	info, err := os.Stat(real)
	l[real] = entry{access: to, isFile: to == hidden && err == nil && !info.IsDir()}
	if path = filepath.Clean(path); path != real && to != hidden {
		l[path] = entry{access: linked, source: real}
	}
}

// show makes a path readable, unless it can be read already.
func (l layout) show(path string) {
	if real, err := filepath.EvalSymlinks(path); err == nil && real != root {
		_, isListed := l[real]
		if l.accessAt(real) == hidden && !isListed {
			l[real] = entry{access: readOnly}
		}
		if path = filepath.Clean(path); path != real {
			l[path] = entry{access: linked, source: real}
		}
	}
}

// pin keeps the folders above a hidden one from being renamed, after which the next program
// would find it under another path. A folder with an entry of its own cannot be.
func (l layout) pin(folder string) {
	real, err := filepath.EvalSymlinks(folder)
	if err != nil {
		return
	}
	for dir := filepath.Dir(real); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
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
