package factory

import (
	"context"
	"slices"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/ent/note"
	"github.com/andon/andon/internal/base/domain"
)

// Notes returns the latest version of each named note. One that is not set yet is empty.
func Notes(ctx context.Context, client *ent.Client, factory string, names []string) ([]*ent.Note, error) {
	notes := make([]*ent.Note, len(names))
	for i, name := range names {
		var err error
		if notes[i], err = LatestNote(ctx, client, factory, name); err != nil {
			return nil, err
		}
	}
	return notes, nil
}

// LatestNote returns a note as it is now. One that is not set yet is empty.
func LatestNote(ctx context.Context, client *ent.Client, factory, name string) (*ent.Note, error) {
	row, err := client.Note.Query().Where(note.Factory(factory), note.Name(name)).Order(ent.Desc(note.FieldVersion)).First(ctx)
	if ent.IsNotFound(err) {
		return &ent.Note{Factory: factory, Name: name}, nil
	}
	return row, err
}

// Refs names the versions of notes.
func Refs(notes []*ent.Note) []domain.NoteRef {
	var refs []domain.NoteRef
	for _, note := range notes {
		refs = append(refs, domain.NoteRef{Name: note.Name, Version: note.Version})
	}
	return refs
}

// NoteNames lists the notes that the factory's stations and agents read, sorted.
func (c *Current) NoteNames() []string {
	var names []string
	for _, agent := range c.Definition.Agents {
		names = append(names, agent.Memory...)
	}
	for _, workflow := range c.Definition.Workflows {
		for _, station := range workflow.Stations {
			names = append(names, station.Memory...)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// NotesAt returns notes as they were at the versions named.
func NotesAt(ctx context.Context, client *ent.Client, factory string, refs []domain.NoteRef) ([]*ent.Note, error) {
	notes := make([]*ent.Note, len(refs))
	for i, ref := range refs {
		notes[i] = &ent.Note{Factory: factory, Name: ref.Name}
		if ref.Version == 0 {
			continue
		}
		var err error
		if notes[i], err = client.Note.Query().Where(note.Factory(factory), note.Name(ref.Name), note.Version(ref.Version)).Only(ctx); err != nil {
			return nil, err
		}
	}
	return notes, nil
}
