package coder

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"
	"text/template"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/base/plaintext"
)

//go:embed prompts.tmpl
var prompts string

// maxSummaryBytes is how much an agent is told of each item that its own depends on.
const maxSummaryBytes = 1500

// Prompt names one of the texts that a [Brief] can be put into.
type Prompt string

// The prompts.
const (
	// Implement asks for a change to the code.
	Implement Prompt = "implement"
	// Review asks for a verdict on that change.
	Review Prompt = "review"
	// Produce asks for a text, such as a plan.
	Produce Prompt = "produce"
	// Answers is only what people have answered, to follow a person's own prompt.
	Answers Prompt = "answers"
)

// Brief is what an agent is told.
type Brief struct {
	Title, Goal  string
	Input        json.RawMessage
	Dependencies []Dependency
	// Artifacts are what earlier stations have made, and Wanted the names of what this one must.
	Artifacts   map[string]json.RawMessage
	Wanted      []string
	Memory      []client.Memory
	Guidance    string
	LastFailure *client.Failure
	Answers     []Exchange
	// Base is the commit from which the item's own change starts.
	Base string
	// TestCommand is "" if none is known.
	TestCommand string
}

// Dependency is an item whose work the workspace already has.
type Dependency struct {
	Key, Title string
	Summary    json.RawMessage
}

// Exchange is an agent's question, and what a person said to it.
type Exchange struct{ Question, Answer string }

// Render returns the prompt.
func (b Brief) Render(prompt Prompt) (string, error) {
	// A supervisor that follows rules only repeats the failure.
	if b.LastFailure != nil && strings.HasPrefix(b.Guidance, "The last run failed. "+b.LastFailure.Code) {
		b.Guidance = ""
	}
	parsed, err := template.New("").Funcs(template.FuncMap{
		"text": textOf, "ticket": ticketOf, "join": strings.Join,
		"brief": func(value json.RawMessage) string { return plaintext.Abridge(textOf(value), maxSummaryBytes) },
	}).Parse(prompts)
	if err != nil {
		return "", err
	}
	var text strings.Builder
	err = parsed.ExecuteTemplate(&text, string(prompt), b)
	return strings.TrimSpace(text.String()) + "\n", err
}

// WasCutShort reports whether the last failure is nothing that an agent could mend.
func (b Brief) WasCutShort() bool {
	return b.LastFailure != nil && slices.Contains([]string{domain.CodeProviderFailed, domain.CodeWorkerLost, domain.CodeNoWorker}, b.LastFailure.Code)
}

// textOf returns a string's content, nothing for null, and any other value as it is written.
func textOf(value json.RawMessage) string {
	var text string
	if len(value) > 0 && json.Unmarshal(value, &text) != nil {
		text = string(value)
	}
	return strings.TrimSpace(text)
}

// ticketOf lays out a card's input: its description as prose, and then its other fields.
func ticketOf(input json.RawMessage) string {
	var fields map[string]json.RawMessage
	if json.Unmarshal(input, &fields) != nil {
		return textOf(input)
	}
	var prose, rest []string
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		switch text := textOf(fields[name]); {
		case text == "":
		case name == "description" || name == "body":
			prose = append(prose, text, "")
		default:
			rest = append(rest, name+": "+text)
		}
	}
	return strings.TrimSpace(strings.Join(append(prose, rest...), "\n"))
}

// QuestionIn returns "" unless an agent's last words hold a question in the form that its prompt gives.
// It puts the question first, and what led up to it after.
func QuestionIn(answer string) string {
	at := regexp.MustCompile("(?m)^[ \t#*_`]*QUESTION[*_]*:[*_`]*").FindStringIndex(answer)
	if at == nil {
		return ""
	}
	return strings.TrimSpace(strings.TrimSpace(answer[at[1]:]) + "\n\n" + answer[:at[0]])
}

// Verdict is what a reviewer decided.
type Verdict int

// The verdicts.
const (
	NoVerdict Verdict = iota
	Approved
	Refused
)

// VerdictOf reads a reviewer's last words, and returns them without the verdict. If they hold both, the refusal counts.
// An approval does not count if a verdict in other words follows it.
func VerdictOf(answer string) (verdict Verdict, reasons string) {
	line := regexp.MustCompile("(?im)^[ \t#*_`]*verdict[*_]*:[ \t*_`]*(?:(approved?)[ \t*_`.\r]*$|(?:refused?|reject(?:ed)?)\\b[ \t*_`.:]*)")
	var rest string
	for _, found := range line.FindAllStringSubmatchIndex(answer, -1) {
		if approves := found[2] >= 0; !approves {
			verdict = Refused
		}
		verdict, rest = cmp.Or(verdict, Approved), answer[found[1]:]
	}
	if verdict == Approved && regexp.MustCompile("(?i)verdict[*_]*:").MatchString(rest) {
		verdict = NoVerdict
	}
	return verdict, strings.TrimSpace(line.ReplaceAllString(answer, ""))
}
