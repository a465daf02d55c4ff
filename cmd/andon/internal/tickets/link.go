package tickets

import (
	"fmt"
	"slices"
	"strings"
)

// Link names a ticket that another depends on.
type Link struct {
	Key string
	// Closed is set if the link itself says so.
	Closed bool
}

var (
	// proseLinks matches a line of a description such as "Depends on #12 and #14".
	proseLinks = lazily(proseLead + `[\s:*_]*` + proseNames)
	// proseList matches those words above a list, and listedLinks the start of each of its lines.
	proseList   = lazily(proseLead + `[ \t:*_]*\n((?:\s*` + bullet + `.*)+)`)
	listedLinks = lazily(`(?im)^[ \t]*` + bullet + `(?:\[[ x]\][ \t]*)?` + proseNames)
	references  = lazily(`(?i)` + reference)
)

const (
	reference  = `(?:#\d+|[a-z][a-z0-9]*-\d+|https?://[^\s,;]+/issues/\d+)`
	proseLead  = `(?im)^[\s>#*_-]*(?:\[[ x]\]\s*)?(?:depends on|blocked by)`
	proseNames = `((?:` + reference + `(?:[ \t,;&]|and )*)+)`
	bullet     = `(?:[-*+]|\d+[.)])[ \t]+`
)

// linksInProse finds dependencies where people write them in a tracker that has no field for them.
// A name in small letters may be a word, as "utf-8" is, so it counts only if it is a key of the file.
func (x index) linksInProse(description string) (links []string) {
	matches := proseLinks().FindAllStringSubmatch(proseList().ReplaceAllString(description, ""), -1)
	for _, list := range proseList().FindAllStringSubmatch(description, -1) {
		matches = append(matches, listedLinks().FindAllStringSubmatch(list[1], -1)...)
		matches = append(matches, proseLinks().FindAllStringSubmatch(list[1], -1)...)
	}
	for _, match := range matches {
		for _, name := range references().FindAllString(match[1], -1) {
			if name == strings.ToUpper(name) || strings.Contains(name, "/") || x.find(name) != nil {
				links = append(links, name)
			}
		}
	}
	return links
}

// index finds a file's tickets by their key or else their title, folded.
type index map[string]*Ticket

func indexOf(tickets []Ticket) index {
	all, titled := index{}, map[string]int{}
	for _, ticket := range tickets {
		titled[fold(ticket.Title)]++
	}
	for i, ticket := range tickets {
		if titled[fold(ticket.Title)] == 1 {
			all[fold(ticket.Title)] = &tickets[i]
		}
	}
	for i, ticket := range tickets {
		all[fold(ticket.Key)] = &tickets[i]
	}
	return all
}

func (x index) find(text string) *Ticket {
	if ticket := x[fold(keyOf(text))]; ticket != nil {
		return ticket
	}
	return x[fold(text)]
}

// split returns the links in a cell. A key or a title may itself hold what parts the others, so each piece is looked up before it is cut further.
func (x index) split(cell string, separators ...string) (links []Link) {
	cell = strings.TrimSpace(cell)
	text, closed := strings.CutSuffix(cell, closedMark)
	if ticket := x.find(text); ticket != nil {
		return []Link{{Key: ticket.Key, Closed: closed}}
	}
	var pieces []string
	switch {
	case saysNothing(text):
		return nil
	case len(separators) > 0:
		pieces, separators = strings.Split(cell, separators[0]), separators[1:]
	case x.onlyKeys(text):
		pieces = slices.DeleteFunc(strings.Fields(cell), isConjunction)
	default:
		return []Link{{Key: keyOf(text), Closed: closed}}
	}
	for _, piece := range pieces {
		links = append(links, x.split(piece, separators...)...)
	}
	return links
}

// onlyKeys reports whether text is several keys with spaces between them.
func (x index) onlyKeys(text string) bool {
	pieces := strings.Fields(text)
	return len(pieces) > 1 && !slices.ContainsFunc(pieces, func(piece string) bool {
		return x.find(piece) == nil && !isConjunction(piece) && !strings.ContainsAny(piece, "0123456789")
	})
}

func isConjunction(word string) bool { return word == "&" || strings.EqualFold(word, "and") }

// link gives each ticket its dependencies, from its own cells and from those of the tickets that block it.
func link(tickets []Ticket) (notes []string) {
	all := indexOf(tickets)
	read := func(cells []string) []Link { return all.split(strings.Join(cells, "\n"), "\n", ";", ",", "|") }
	for i, ticket := range tickets {
		tickets[i].DependsOn = append(tickets[i].DependsOn, read(append(ticket.dependsOn, all.linksInProse(ticket.description)...))...)
		for _, blocked := range read(ticket.blocks) {
			if other := all.find(blocked.Key); other != nil {
				other.DependsOn = append(other.DependsOn, Link{Key: ticket.Key})
			} else if !ticket.Closed && !blocked.Closed {
				notes = append(notes, fmt.Sprintf("%s blocks %.80q, which is not in the file.", ticket.Key, blocked.Key))
			}
		}
	}
	return notes
}
