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

// people lists those who acted, in the order in which they first did.
type people struct {
	parts  []Part
	places map[Person]int
}

func (p *people) note(event *Event[Fields]) {
	if event.Person == (Person{}) {
		return
	}
	if _, known := p.places[event.Person]; !known {
		p.places[event.Person], p.parts = len(p.parts), append(p.parts, Part{Person: event.Person})
	}
	if part := &p.parts[p.places[event.Person]]; !slices.Contains(part.Events, event.Type) {
		part.Events = append(part.Events, event.Type)
	}
}

func (p Part) text() string {
	who := p.Name
	if p.ID != "" {
		who += " (" + p.ID + ")"
	}
	return line("     ", "by %s: %s", who, strings.Join(p.Events, ", "))
}
