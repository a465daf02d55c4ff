package work

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/internal/base/document"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/spec/definition"
)

const (
	// MaxKeyLength is the most bytes that an item's key may have.
	MaxKeyLength = 200
	// maxSuggestions bounds the search for near names, which costs items times keys.
	maxSuggestions = 20
)

// CheckItems returns every fault in new items for an order that already has the existing ones.
func CheckItems(factory *definition.Factory, specs []ItemSpec, existing []*ent.Item) []fault.Fault {
	var faults []fault.Fault
	refuse := func(i int, field, format string, args ...any) {
		faults = append(faults, fault.Fault{Path: fmt.Sprintf("items[%d].%s", i, field), Message: fmt.Sprintf(format, args...)})
	}
	suggest := func(word string, valid []string) string {
		if len(faults) >= maxSuggestions {
			return ""
		}
		return document.Suggest(word, valid)
	}
	intakes := factory.IntakeNames()

	needs := needsOf(existing)
	for i, spec := range specs {
		if _, taken := needs[spec.Key]; taken {
			refuse(i, "key", "%.80q is already the key of another item", spec.Key)
		} else if domain.Blank(spec.Key) || len(spec.Key) > MaxKeyLength || strings.ContainsFunc(spec.Key, unicode.IsControl) {
			refuse(i, "key", "must be one line of 1 to %d bytes", MaxKeyLength)
		}
		needs[spec.Key] = append(needs[spec.Key], spec.DependsOn...)
		if domain.Blank(spec.Title) {
			refuse(i, "title", "is empty; say what is to be done")
		}
		if !slices.Contains(intakes, spec.Intake) {
			refuse(i, "intake", "%.80q is not an intake of %s%s", spec.Intake, factory.Name, suggest(spec.Intake, intakes))
		}
	}
	keys := slices.Sorted(maps.Keys(needs))
	for i, spec := range specs {
		for j, key := range spec.DependsOn {
			if _, known := needs[key]; !known {
				refuse(i, fmt.Sprintf("dependsOn[%d]", j), "no item has the key %.80q%s", key, suggest(key, keys))
			}
		}
		for _, covered := range spec.Covers {
			needs[covered] = append(needs[covered], spec.Key)
		}
	}
	search := cycleSearch{needs: needs, state: map[string]visit{}}
	for i, spec := range specs {
		if cycle := search.from(spec.Key); cycle != nil {
			refuse(i, "dependsOn", "these items wait for each other: %s", strings.Join(cycle, " → "))
		}
	}
	return faults
}

// needsOf maps each item's key to the keys that must be met before it can be: its dependencies and its covers.
func needsOf(items []*ent.Item) map[string][]string {
	keyOf := make(map[string]string, len(items))
	for _, item := range items {
		keyOf[item.ID] = item.Key
	}
	needs := make(map[string][]string, len(items))
	for _, item := range items {
		needs[item.Key] = pluck(slices.Concat(item.BlockedBy, item.CoveredBy), func(id string) string { return keyOf[id] })
	}
	return needs
}

type visit int

const (
	onPath visit = iota + 1
	explored
)

type cycleSearch struct {
	needs map[string][]string
	state map[string]visit
	path  []string
}

// from returns a cycle that can be reached from key and was not reported before, or nil.
func (s *cycleSearch) from(key string) []string {
	switch s.state[key] {
	case explored:
		return nil
	case onPath:
		return append(slices.Clone(s.path[slices.Index(s.path, key):]), key)
	}
	s.state[key], s.path = onPath, append(s.path, key)
	defer func() { s.state[key], s.path = explored, s.path[:len(s.path)-1] }()
	for _, needed := range s.needs[key] {
		if cycle := s.from(needed); cycle != nil {
			return cycle
		}
	}
	return nil
}
