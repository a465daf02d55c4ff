// Package outline is the meaning of a definition as a tree of text, with everything that
// does not bear on behaviour left out. Digests and differences both come from it, so
// they cannot disagree.
package outline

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

// Node is a setting, or a collection of them, under a key.
type Node struct {
	key  string
	kind kind
	text string
	// usual is set for a setting at its default, which summaries leave out.
	usual    bool
	section  bool
	children []Node
}

// Text is a setting. An empty text is one that is not set.
func Text(key, text string) Node { return Node{key: key, text: text, usual: text == ""} }

// Setting is a setting that has a default.
func Setting[T comparable](key string, value, usual T, format func(T) string) Node {
	return Node{key: key, text: format(value), usual: value == usual}
}

// Keyword is a setting whose value is a keyword.
func Keyword[T ~string](key string, value, usual T) Node {
	return Setting(key, value, usual, func(word T) string { return strings.ToLower(string(word)) })
}

// List is a setting whose items are in an order that matters.
func List[T ~string](key string, items []T) Node {
	if len(items) == 0 {
		return Text(key, "")
	}
	texts := make([]string, len(items))
	for i, item := range items {
		if texts[i] = string(item); strings.ContainsAny(texts[i], `,"`) {
			texts[i] = strconv.Quote(texts[i])
		}
	}
	return Text(key, "["+strings.Join(texts, ", ")+"]")
}

// Set is a setting whose items are in no order.
func Set[T ~string](key string, items []T) Node {
	return List(key, slices.Sorted(slices.Values(items)))
}

// Default marks n as being at its default if it equals usual.
func (n Node) Default(usual Node) Node {
	n.usual = n.text == usual.text
	return n
}

// Defaults returns a group cut down to what it holds by default, as if nothing had been written.
func (n Node) Defaults() Node {
	var kept []Node
	for _, child := range n.children {
		switch {
		case child.usual:
			kept = append(kept, child)
		case child.section:
			kept = append(kept, child.Defaults())
		}
	}
	n.children = kept
	return n
}

// Group holds nodes with distinct keys, in no order.
func Group(key string, children ...Node) Node {
	children = slices.SortedFunc(slices.Values(children), byKey)
	return Node{key: key, kind: groupKind, children: children}
}

// Section is a [Group] that is always there, and that summaries leave out while it says nothing.
func Section(key string, children ...Node) Node {
	section := Group(key, children...)
	section.section = true
	section.usual = !slices.ContainsFunc(children, func(child Node) bool { return !child.usual })
	return section
}

// Sequence holds nodes that are known by their places.
func Sequence(key string, items []Node) Node {
	return Node{key: key, kind: sequenceKind, children: items, usual: len(items) == 0}
}

// Order records the order of distinct names whose presence other nodes already record.
// It is a difference only where names on both sides have changed places.
func Order(key string, names []string) Node {
	order := List(key, names)
	order.kind, order.usual = orderKind, true
	for _, name := range names {
		order.children = append(order.children, Text(name, ""))
	}
	return order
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
		case !child.usual:
			parts = append(parts, child.key+": "+child.summary())
		}
	}
	if n.kind == sequenceKind {
		return "[" + strings.Join(parts, ", ") + "]"
	}
	return "{" + strings.Join(parts, ", ") + "}"
}
