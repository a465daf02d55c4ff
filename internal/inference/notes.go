package inference

import "github.com/andon/andon/ent"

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

// Rows returns the notes as rows that are stored nowhere.
func (n Notes) Rows() []*ent.Note {
	rows := make([]*ent.Note, len(n))
	for i, note := range n {
		rows[i] = &ent.Note{Name: note.Name, Text: note.Text}
	}
	return rows
}
