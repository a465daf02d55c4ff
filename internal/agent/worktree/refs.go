package worktree

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
)

const (
	symbolic = "ref: "
	// maxSymbolicDepth is git's own limit on a chain of symbolic refs.
	maxSymbolicDepth = 5
)

var objectID = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^([0-9a-f]{40}|[0-9a-f]{64})$`) })

// refs gives each ref's value: the ID of an object, or "ref: " and another's name.
type refs map[string]string

func shortName(ref string) string { return strings.TrimPrefix(ref, "refs/heads/") }

// listRefs lists the person's refs in the form of packed-refs, with a symbolic ref's target after it.
func (r *Repository) listRefs(ctx context.Context) (string, error) {
	return r.git(ctx, "for-each-ref", "--format=%(objectname) %(refname) %(symref)")
}

// parseRefs reads packed-refs, or what listRefs returned.
func parseRefs(text string) refs {
	all := make(refs, strings.Count(text, "\n"))
	for line := range strings.SplitSeq(text, "\n") {
		value, rest, _ := strings.Cut(line, " ")
		name, target, _ := strings.Cut(rest, " ")
		if target != "" {
			value = symbolic + target
		}
		if strings.HasPrefix(name, "refs/") {
			all[name] = value
		}
	}
	return all
}

// outerPosition asks git where the outer side stands.
func (t *Worktree) outerPosition(ctx context.Context) (position, error) {
	ask := []string{"rev-parse", t.branch(), "HEAD", "--symbolic-full-name", "HEAD"}
	answer, err := t.outerGit(ctx, ask...)
	if err != nil {
		// The branch was renamed or deleted, so it starts again at what is checked out.
		if _, failed := t.outerGit(ctx, "update-ref", t.branch(), "HEAD", ""); failed != nil {
			return position{}, err
		}
		if answer, err = t.outerGit(ctx, ask...); err != nil {
			return position{}, err
		}
	}
	var at position
	_, err = fmt.Sscan(answer, &at.Tip, &at.Commit, &at.Head)
	return at, err
}

// innerPosition reads where the inner side stands. What it cannot read is empty.
func (t *Worktree) innerPosition() position {
	var at position
	_, at.Tip = t.private.resolve(t.branch())
	at.Head, at.Commit = t.private.resolve("HEAD")
	return at
}

// resolve follows a ref to the last in its chain, and returns that one's name and object.
func (p private) resolve(name string) (last, id string) {
	for range maxSymbolicDepth {
		value := strings.TrimSpace(p.read(name))
		if value == "" {
			value = parseRefs(p.read("packed-refs"))[name]
		}
		if objectID().MatchString(value) {
			return name, value
		}
		if !strings.HasPrefix(value, symbolic+"refs/") {
			break
		}
		name = strings.TrimPrefix(value, symbolic)
	}
	return name, ""
}

func (p private) setRef(name, value string) error { return p.write(name, value+"\n", 0o644) }

// placeInner puts the inner side's branch and HEAD at a position. It changes no other file.
func (t *Worktree) placeInner(at position) error {
	err := errors.Join(t.private.setRef(t.branch(), at.Tip), t.private.setRef(at.Head, at.Commit))
	if err == nil && at.Head != "HEAD" {
		err = t.private.setRef("HEAD", symbolic+at.Head)
	}
	if err == nil {
		t.record.Inner = at
	}
	return err
}

// copyRefs brings the private copy of the person's refs up to date. Each of the person's branches
// is put back where the person has it. Any other ref follows only if the person's has changed, so
// that what a program fetched stays. The refs that a program made are left alone.
func (t *Worktree) copyRefs(listing string) error {
	lastListing, _ := os.ReadFile(t.own("refs"))
	now := parseRefs(listing)
	was, changed := now, string(lastListing) != listing
	if changed {
		was = parseRefs(string(lastListing))
	}

	inner := t.innerPosition()
	if now[inner.Head] != "" && inner.Head != t.branch() && inner.Commit == inner.Tip && t.record.Outer.Head == t.branch() {
		// The program took the name of a person's branch for its work, which was handed over.
		inner.Head = t.branch()
		if err := t.placeInner(inner); err != nil {
			return err
		}
	}
	for _, name := range []string{"refs/stash", t.branch(), inner.Head} {
		delete(now, name)
		delete(was, name)
	}
	outdated := func(name string) bool {
		return now[name] != was[name] || now[name] != "" && strings.HasPrefix(name, "refs/heads/")
	}

	if changed || t.record.PackedRefs != stamp(t.private.root.Lstat("packed-refs")) || t.record.PackedRefs == "" {
		packed := parseRefs(t.private.read("packed-refs"))
		maps.DeleteFunc(packed, func(name, _ string) bool { return outdated(name) })
		for name, value := range now {
			if packed[name] == "" {
				packed[name] = value
			}
		}
		if err := t.private.pack(packed); err != nil {
			return err
		}
		t.record.PackedRefs = stamp(t.private.root.Lstat("packed-refs"))
	}
	for _, name := range t.private.files("refs") {
		if outdated(name) && !strings.HasPrefix(now[name], symbolic) {
			if err := t.private.root.Remove(name); err != nil {
				return err
			}
		}
	}
	if !changed {
		return nil
	}
	return writeIfChanged(t.own("refs"), listing)
}

// pack writes refs as packed-refs, apart from symbolic ones, which need a file each.
func (p private) pack(all refs) error {
	var packed strings.Builder
	packed.WriteString("# pack-refs with: sorted \n")
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if !strings.HasPrefix(all[name], symbolic) {
			packed.WriteString(all[name] + " " + name + "\n")
		} else if err := p.setRef(name, all[name]); err != nil {
			return err
		}
	}
	return p.write("packed-refs", packed.String(), 0o644)
}
