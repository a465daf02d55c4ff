package coder

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/andon/andon/internal/base/plaintext"
)

// A transcript has all that the agent says, and this much of what a tool is given or prints.
const (
	headLines    = 5
	tailLines    = 15
	maxLineBytes = 400
)

// say adds the agent's own words.
func (s *Session) say(text string) {
	if text = strings.TrimSpace(text); text != "" {
		_, _ = io.WriteString(s.config.Transcript, text+"\n") // The outcome does not depend on the transcript.
	}
}

// noteCall adds a tool call, by what it acts on.
func (s *Session) noteCall(tool, subject string) {
	s.say("> " + tool + ": " + s.excerpt(subject))
}

// noteResult adds what a tool printed. Its failure is "" if it had none.
func (s *Session) noteResult(output, failure string) {
	if failure != "" {
		output = strings.TrimRight(output, "\n") + "\n(" + failure + ")"
	}
	if output = s.excerpt(output); output != "" {
		_, _ = io.WriteString(s.config.Transcript, "  "+output+"\n")
	}
	s.requireHook()
}

// excerpt returns the start and the end of a text, with all lines but the first indented.
func (s *Session) excerpt(text string) string {
	all := strings.Split(strings.TrimSpace(s.config.Mask(text)), "\n")
	if left := len(all) - headLines - tailLines; left > 1 {
		all = slices.Replace(all, headLines, headLines+left, fmt.Sprintf("… %d more lines …", left))
	}
	for i, line := range all {
		all[i] = plaintext.Abridge(line, maxLineBytes)
	}
	return strings.Join(all, "\n  ")
}

// subjectOf picks out of a tool's arguments the one that tells most.
func subjectOf(arguments json.RawMessage) string {
	known := decode[struct {
		Command, Pattern, Path, URL, Query, Description string

		File string `json:"file_path"`
	}](arguments)
	return cmp.Or(known.Command, known.File, known.Pattern, known.Path, known.URL, known.Query, known.Description, string(arguments))
}
