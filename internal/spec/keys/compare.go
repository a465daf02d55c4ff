package keys

import (
	"fmt"
	"slices"
	"strings"
)

// Difference is one place where two outlines differ. A side that has nothing there is "".
type Difference struct{ Path, Before, After string }

// Compare lists the differences under two groups, sorted by key. What only one side has is
// one difference, however much it holds.
func Compare(before, after Node) []Difference { return compareGroups("", before, after) }

// compare takes the zero Node for a side that has nothing at the path.
func compare(path string, before, after Node) []Difference {
	if before.kind == after.kind {
		switch before.kind {
		case groupKind:
			return compareGroups(path, before, after)
		case sequenceKind:
			return compareSequences(path, before.children, after.children)
		case orderKind:
			if slices.Equal(sharedKeys(before, after), sharedKeys(after, before)) {
				return nil
			}
		case settingKind:
			if before.text == after.text {
				return nil
			}
		}
	}
	return []Difference{{Path: path, Before: before.summary(), After: after.summary()}}
}

func compareGroups(path string, before, after Node) []Difference {
	both := slices.SortedFunc(slices.Values(slices.Concat(before.children, after.children)), byKey)
	var differences []Difference
	for _, node := range slices.CompactFunc(both, func(a, b Node) bool { return a.key == b.key }) {
		inner := strings.TrimPrefix(path+"."+node.key, ".")
		differences = append(differences, compare(inner, before.child(node.key), after.child(node.key))...)
	}
	return differences
}

func (n Node) child(key string) Node {
	if i, found := slices.BinarySearchFunc(n.children, Node{key: key}, byKey); found {
		return n.children[i]
	}
	return Node{}
}

// compareSequences sets aside the items that end both sides, so that an insertion
// does not show as a change to everything after it.
func compareSequences(path string, before, after []Node) []Difference {
	for len(before) > 0 && len(after) > 0 && before[len(before)-1].Digest() == after[len(after)-1].Digest() {
		before, after = before[:len(before)-1], after[:len(after)-1]
	}
	var differences []Difference
	for i := range max(len(before), len(after)) {
		differences = append(differences, compare(fmt.Sprintf("%s[%d]", path, i), itemAt(before, i), itemAt(after, i))...)
	}
	return differences
}

func itemAt(items []Node, index int) Node {
	if index < len(items) {
		return items[index]
	}
	return Node{}
}

// sharedKeys lists, in n's order, the keys of its children that other has too.
func sharedKeys(n, other Node) []string {
	theirs := map[string]bool{}
	for _, child := range other.children {
		theirs[child.key] = true
	}
	var keys []string
	for _, child := range n.children {
		if theirs[child.key] {
			keys = append(keys, child.key)
		}
	}
	return keys
}
