package keys

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
)

type kind int

const (
	settingKind kind = iota
	groupKind
	sequenceKind
	orderKind
)

// Node is part of an outline: the meaning of a definition as a tree of text, without anything that
// does not bear on behaviour. Digests and differences both come from it, so they cannot disagree.
type Node struct {
	key  string
	kind kind
	// value is a setting as JSON would hold it, and text as digests and differences do.
	value any
	text  string
	// isDefault is set for what summaries leave out.
	isDefault bool
	isSection bool
	children  []Node
}

func (n Node) under(key string) Node {
	n.key = key
	return n
}

// setting takes "" for a value that is not set.
func setting(value any) Node {
	return Node{value: value, text: fmt.Sprint(value), isDefault: value == ""}
}

func list(items []string) Node {
	if len(items) == 0 {
		return setting("")
	}
	texts := each(items, func(item string) string {
		if strings.ContainsAny(item, `,"`) {
			return strconv.Quote(item)
		}
		return item
	})
	return Node{value: items, text: "[" + strings.Join(texts, ", ") + "]"}
}

// group holds nodes with distinct keys, in no order.
func group(children []Node) Node {
	slices.SortFunc(children, byKey)
	return Node{kind: groupKind, children: children}
}

// section is a group that is always there, and that summaries leave out while it says nothing.
func section(children []Node) Node {
	n := group(children)
	n.isSection = true
	n.isDefault = !slices.ContainsFunc(children, func(child Node) bool { return !child.isDefault })
	return n
}

func order(names []string) Node {
	children := each(names, setting("").under)
	return Node{kind: orderKind, text: list(names).text, isDefault: true, children: children}
}

// Defaults returns a group cut down to what it holds by default, as if nothing had been written.
func (n Node) Defaults() Node {
	var kept []Node
	for _, child := range n.children {
		switch {
		case child.isDefault:
			kept = append(kept, child)
		case child.isSection:
			kept = append(kept, child.Defaults())
		}
	}
	n.children = kept
	return n
}

func byKey(a, b Node) int { return cmp.Compare(a.key, b.key) }

// Digest is the SHA-256, in hex, of everything under the node.
func (n Node) Digest() string {
	hash := sha256.New()
	n.write(hash)
	return hex.EncodeToString(hash.Sum(nil))
}

func (n Node) write(hash io.Writer) {
	_, _ = fmt.Fprintf(hash, "%q=%q{", n.key, n.text) // Writing to a hash cannot fail.
	for _, child := range n.children {
		child.write(hash)
	}
	_, _ = io.WriteString(hash, "}")
}

// summary describes the node to a person, without its defaults.
func (n Node) summary() string {
	if n.kind == settingKind || n.kind == orderKind {
		return n.text
	}
	var parts []string
	for _, child := range n.children {
		switch {
		case n.kind == sequenceKind:
			parts = append(parts, child.summary())
		case !child.isDefault:
			parts = append(parts, child.key+": "+child.summary())
		}
	}
	if n.kind == sequenceKind {
		return "[" + strings.Join(parts, ", ") + "]"
	}
	return "{" + strings.Join(parts, ", ") + "}"
}
