// Package prompt builds what a model is told, and fits it to the model. It does no I/O.
//
// The fixed words are in ./files. To change them, add the next version's file: the evidence
// of each call names the version and its digest.
package prompt

import (
	"bytes"
	"embed"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/andon/andon/internal/base/plaintext"
	"github.com/andon/andon/internal/base/secret"
)

//go:embed files/*.md
var files embed.FS

// Role is one version of the fixed words for one job.
type Role struct {
	Name    string
	Version int
}

// The roles in use.
var (
	Supervisor = Role{"supervisor", 2}
	Planner    = Role{"planner", 1}
	Guardian   = Role{"guardian", 3}
	Executor   = Role{"executor", 3}

	repair = Role{"repair", 1}
)

// Text returns the role's file.
func (r Role) Text() string {
	text, err := files.ReadFile(fmt.Sprintf("files/%s.v%d.md", r.Name, r.Version))
	if err != nil {
		panic(err) // The files are compiled in.
	}
	return strings.TrimSpace(string(text))
}

// Repair asks for another answer, after one that had this flaw.
func Repair(flaw string) string { return repair.Text() + " " + encode(flaw) }

// Prompt is a question before it is fitted to a model.
type Prompt struct {
	Role Role
	// Instructions are the agent's own.
	Instructions string
	Brief        []Line
	// Schema constrains the reply.
	Schema Schema
}

// Keep is how much of a line must survive fitting.
type Keep int

// From the first to be given up.
const (
	// History may be shortened, and is dropped oldest first.
	History Keep = iota
	// Detail may be shortened, and is dropped bulkiest first.
	Detail
	// Gist may be shortened, and is never dropped.
	Gist
	// Whole is never cut.
	Whole
)

// Line is one fact of a brief. Its value is always written as JSON, on one line, so that no
// text in it can pass for a part of the prompt.
type Line struct {
	label string
	value string
	keep  Keep
	// name is the value's own, if it has one. It may say that the value is a secret.
	name string
}

// Fact makes a line. Names from outside that go into its label are quoted.
func Fact[T any](keep Keep, value T, label string, names ...string) Line {
	for _, name := range names {
		label += " " + encode(plaintext.Head(name, maxNameBytes))
	}
	return Line{label: label, value: encode(value), keep: keep}
}

// Named is [Fact] for a value whose last name is its own, as an artifact's is.
func Named[T any](keep Keep, value T, label string, names ...string) Line {
	line := Fact(keep, value, label, names...)
	line.name = names[len(names)-1]
	return line
}

// Masked returns the prompt with its secrets masked. Mask before fitting, which could cut a secret past recognition.
func (p Prompt) Masked(secrets *secret.Masker) Prompt {
	p.Instructions, p.Brief = secrets.Text(p.Instructions), slices.Clone(p.Brief)
	for i, line := range p.Brief {
		p.Brief[i].value = string(secrets.Named(line.name, json.RawMessage(line.value)))
	}
	return p
}

const maxNameBytes = 200

func encode[T any](value T) string {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(fmt.Sprintf("prompt: %T does not encode: %v", value, err))
	}
	return strings.TrimSuffix(text.String(), "\n")
}
