package supervisor

import (
	"errors"
	"regexp"
	"strings"

	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/engine/inference"
	"github.com/andon/andon/internal/llm/prompt"
)

// A reply is checked here for its shape only. Whether it may be carried out is for the rules,
// and a reply that they refuse is never repaired.

// choiceSchema names each option whole. With a field for the action and one for the destination, a
// model that is held to the schema could still pair two that do not go together.
func choiceSchema(options []domain.Option) prompt.Schema {
	return prompt.Object(
		prompt.Text(namesOf(options)...).As("action"),
		prompt.Nullable(prompt.Text()).As("guidance"),
		prompt.Text().As("reason"),
	)
}

func namesOf(options []domain.Option) []string {
	names := make([]string, len(options))
	for i, option := range options {
		names[i] = option.String()
	}
	return names
}

func destinationsOf(options []domain.Option) (destinations []string) {
	for _, option := range options {
		if option.Destination != "" {
			destinations = append(destinations, option.Destination)
		}
	}
	return destinations
}

// toDestination divides an option's name. A provider may change the letter case of all of it.
var toDestination = regexp.MustCompile(`(?i) to `)

func readChoice(output string) (Choice, error) {
	reply, err := inference.Decode[struct {
		Action      string  `json:"action"`
		Destination string  `json:"destination"`
		Guidance    string  `json:"guidance"`
		Reason      *string `json:"reason"`
	}](output)
	switch {
	case err != nil:
		return Choice{}, err
	case domain.Blank(reply.Action):
		return Choice{}, errors.New("action is missing")
	case reply.Reason == nil:
		return Choice{}, errors.New("reason is missing")
	}
	// A model that is not held to the schema may give the destination a field of its own.
	action, destination := reply.Action, reply.Destination
	if parts := toDestination.Split(action, 2); len(parts) == 2 {
		action, destination = parts[0], parts[1]
	}
	return Choice{
		Option:   domain.Option{Action: domain.Action(strings.ToUpper(domain.Excerpt(action))), Destination: domain.Excerpt(destination)},
		Guidance: inference.Words(reply.Guidance),
		Reason:   inference.Words(*reply.Reason),
	}, nil
}

// asSpelled returns the one choice that a word is but for its letter case, which a model does
// not always keep, or else the word.
func asSpelled(word string, choices []string) string {
	matches := map[string]bool{}
	for _, choice := range choices {
		if strings.EqualFold(word, choice) {
			matches[choice] = true
		}
	}
	for match := range matches {
		if len(matches) == 1 {
			return match
		}
	}
	return word
}
