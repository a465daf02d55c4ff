package policy

import (
	"path"
	"slices"
	"strings"

	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
)

const usualSegments = 8

func pathAmong(file, list ref.Val) ref.Val {
	patterns, ok := textsOf(list)
	if !ok {
		return types.NewErr("among() takes a list of strings")
	}
	return types.Bool(among(textOf(file), patterns))
}

// among reports whether a clean path is surely in one of the places that some patterns name, or below it.
// A pattern that starts with "!" takes away what may be there, and the last that matches decides.
func among(file string, patterns []string) bool {
	segments := strings.Split(file, "/")
	for _, pattern := range slices.Backward(patterns) {
		if excepted, excepts := strings.CutPrefix(pattern, "!"); excepts && leadsTo(segments, excepted, mayMatch) {
			return false
		} else if !excepts && leadsTo(segments, pattern, surelyMatches) {
			return true
		}
	}
	return false
}

// leadsTo looks for a pattern at the start of a path if it has a root, and otherwise anywhere in it.
func leadsTo(segments []string, pattern string, matches func(name, segment string) bool) bool {
	// Each path of a call meets each pattern, so a short one is split without allocating.
	names := make([]string, 0, usualSegments)
	for name := range strings.SplitSeq(strings.TrimSuffix(pattern, "/"), "/") {
		names = append(names, name)
	}
	last := len(segments) - len(names)
	if pattern == "" || last < 0 {
		return false
	}
	if root := names[0]; root == "" || root == "." || root == "~" {
		return segments[0] == root && slices.EqualFunc(names[1:], segments[1:len(names)], matches)
	}
	for at := range last + 1 {
		if slices.EqualFunc(names, segments[at:at+len(names)], matches) {
			return true
		}
	}
	return false
}

func surelyMatches(name, segment string) bool {
	matches, _ := path.Match(name, segment)
	return matches
}

// mayMatch ignores letter case, and lets the segment be a glob. One that starts with a wildcard, such
// as "*.json", is taken to aim only at a name that it spells out, as "*.env*" does.
func mayMatch(name, segment string) bool {
	name, segment = strings.ToLower(name), strings.ToLower(segment)
	return surelyMatches(name, segment) || strings.Trim(segment, "*") == name ||
		strings.IndexAny(segment, "*?[") > 0 && leadsThrough(segment, []string{name})
}
