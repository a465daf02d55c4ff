package chain

import (
	"slices"
	"strings"
)

// Part is what one person did in a chain, under one name.
type Part struct {
	Person
	// Events are the types of those that name the person, each once, in order.
	Events []string `json:"events"`
}

// parts lists people in the order in which they first acted.
func parts(entries []entry) (all []Part) {
	places := map[Person]int{}
	for _, each := range entries {
		if each.Person == (Person{}) {
			continue
		}
		if _, known := places[each.Person]; !known {
			places[each.Person], all = len(all), append(all, Part{Person: each.Person})
		}
		if part := &all[places[each.Person]]; !slices.Contains(part.Events, each.Type) {
			part.Events = append(part.Events, each.Type)
		}
	}
	return all
}

func (p Part) text() string {
	who := p.Name
	if p.ID != "" {
		who += " (" + p.ID + ")"
	}
	return line("     ", "by %s: %s", who, strings.Join(p.Events, ", "))
}
