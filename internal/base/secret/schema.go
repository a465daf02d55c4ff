package secret

import (
	"maps"
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// applying returns the schemas with all those that they bring in for the same value. It takes every
// alternative, so a value that is writeOnly under any of them is masked.
func applying(schemas []*jsonschema.Schema) (all []*jsonschema.Schema) {
	for queue := slices.Clone(schemas); len(queue) > 0; queue = queue[1:] {
		s := queue[0]
		if s == nil || slices.Contains(all, s) {
			continue
		}
		all = append(all, s)
		queue = slices.Concat(queue, []*jsonschema.Schema{s.Ref, s.RecursiveRef, s.Then, s.Else}, s.AllOf, s.AnyOf, s.OneOf)
		queue = slices.AppendSeq(queue, maps.Values(s.DependentSchemas))
		if s.DynamicRef != nil {
			queue = append(queue, s.DynamicRef.Ref)
		}
	}
	return all
}

func ofMember(schemas []*jsonschema.Schema, name string) (found []*jsonschema.Schema) {
	for _, s := range schemas {
		before := len(found)
		if property, listed := s.Properties[name]; listed {
			found = append(found, property)
		}
		for pattern, property := range s.PatternProperties {
			if pattern.MatchString(name) {
				found = append(found, property)
			}
		}
		if len(found) == before {
			additional, _ := s.AdditionalProperties.(*jsonschema.Schema)
			found = append(found, additional, s.UnevaluatedProperties)
		}
	}
	return applying(found)
}

func ofElement(schemas []*jsonschema.Schema, i int) (found []*jsonschema.Schema) {
	for _, s := range schemas {
		// Drafts before 2020 spell these items and additionalItems.
		tuple, _ := s.Items.([]*jsonschema.Schema)
		each, _ := s.Items.(*jsonschema.Schema)
		rest, _ := s.AdditionalItems.(*jsonschema.Schema)
		if first := slices.Concat(s.PrefixItems, tuple); i < len(first) {
			found = append(found, first[i])
		} else {
			found = append(found, s.Items2020, each, rest, s.UnevaluatedItems)
		}
	}
	return applying(found)
}
