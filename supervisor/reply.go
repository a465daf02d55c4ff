package supervisor

import (
	"errors"
	"strings"

	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/engine/inference"
	"github.com/andon/andon/internal/llm/prompt"
)

// A reply is checked here for its shape only. Whether it may be carried out is for the rules,
// and a reply that they refuse is never repaired.

func choiceSchema(options []domain.Option) prompt.Schema {
	var actions []string
	for _, option := range options {
		actions = append(actions, string(option.Action))
	}
	return prompt.Object(map[string]prompt.Schema{
		"action":      prompt.Text(actions...),
		"destination": prompt.Nullable(prompt.Text(destinationsOf(options)...)),
		"guidance":    prompt.Nullable(prompt.Text()),
		"reason":      prompt.Text(),
	})
}

func destinationsOf(options []domain.Option) (destinations []string) {
	for _, option := range options {
		if option.Destination != "" {
			destinations = append(destinations, option.Destination)
		}
	}
	return destinations
}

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
	return Choice{
		Option:   domain.Option{Action: domain.Action(strings.ToUpper(domain.Excerpt(reply.Action))), Destination: domain.Excerpt(reply.Destination)},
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
