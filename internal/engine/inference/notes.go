package inference

import (
	"github.com/andon/andon/ent"
	"github.com/andon/andon/internal/llm/prompt"
)

// Note is a memory note as a model reads it.
type Note struct {
	Name string `json:"name"`
	Text string `json:"text"`
}

// Notes are memory notes, apart from the rows that they came from.
type Notes []Note

// NotesOf returns those of the rows that are set.
func NotesOf(rows []*ent.Note) (notes Notes) {
	for _, row := range rows {
		if row.Text != "" {
			notes = append(notes, Note{Name: row.Name, Text: row.Text})
		}
	}
	return notes
}

// AgentLines returns an agent's own notes as lines of its brief.
func (n Notes) AgentLines() []prompt.Line { return n.lines("your memory note") }

// StationLines returns a station's notes as lines of a brief.
func (n Notes) StationLines() []prompt.Line { return n.lines("the station's memory note") }

func (n Notes) lines(label string) (lines []prompt.Line) {
	for _, note := range n {
		if note.Text != "" {
			lines = append(lines, prompt.Fact(prompt.Detail, note.Text, label, note.Name))
		}
	}
	return lines
}
