package worker

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"

	"github.com/andon/andon/client"
)

// Input is what a program reads on standard input, as one line of JSON.
type Input struct {
	Run  inputRun    `json:"run"`
	Card client.Card `json:"card"`
	// Dependencies stand between the cards, since a shell script takes the first or the last "title" of the line for its own.
	Dependencies []client.Dependency `json:"dependencies"`
	RootCard     client.Card         `json:"rootCard"`
	Goal         string              `json:"goal"`
	// Artifacts are the card's, overlaid with those of the crew's earlier members.
	Artifacts   map[string]json.RawMessage `json:"artifacts"`
	Memory      []client.Memory            `json:"memory"`
	Guidance    *string                    `json:"guidance"`
	LastFailure *client.Failure            `json:"lastFailure"`
}

// inputRun leaves out the run's card, which stands beside it.
type inputRun struct {
	client.Run
	Card *struct{} `json:"card,omitempty"`
}

// writeInput puts the input in a file rather than a pipe, so that a program need not read it.
func (j *job) writeInput(ctx context.Context) error {
	input, err := j.input(ctx)
	if err != nil {
		return err
	}
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(input); err != nil {
		return err
	}
	text := encoded.Bytes()
	if j.Prompt != nil {
		if text, err = j.Prompt.render(text); err != nil {
			return err
		}
	}
	return os.WriteFile(j.inputFile(), text, 0o600)
}

func (j *job) input(ctx context.Context) (Input, error) {
	card := j.run.Card
	if card == nil {
		return Input{}, fmt.Errorf("%s was queued without a card", j.run.ID)
	}
	input := Input{
		Run: inputRun{Run: j.run}, Card: *card, Goal: card.WorkOrder.Goal, Dependencies: j.dependencies,
		Artifacts: map[string]json.RawMessage{}, Memory: j.run.Memory, LastFailure: j.run.LastFailure,
	}
	if j.run.Guidance != "" {
		input.Guidance = &j.run.Guidance
	}
	for _, layer := range []json.RawMessage{card.Artifacts, j.run.Artifacts} {
		if isNull(layer) {
			continue
		}
		if err := json.Unmarshal(layer, &input.Artifacts); err != nil {
			return Input{}, fmt.Errorf("read the earlier artifacts: %w", err)
		}
	}
	var err error
	input.RootCard, err = j.rootCard(ctx)
	return input, err
}

func (j *job) rootCard(ctx context.Context) (client.Card, error) {
	if card := j.run.Card; card.RootCard.ID == card.ID {
		return *card, nil
	}
	return readAsRun(ctx, j, (*client.Client).RootCard)
}

func (j *job) readDependencies(ctx context.Context) ([]client.Dependency, error) {
	if j.run.Card == nil {
		return nil, nil
	}
	if j.independent && !j.started {
		return []client.Dependency{}, nil // The program reads a list, not null.
	}
	return readAsRun(ctx, j, (*client.Client).Dependencies)
}

// readAsRun asks about the run with its own credential, until the server answers.
func readAsRun[T any](ctx context.Context, j *job, read func(*client.Client, context.Context, string) (T, error)) (T, error) {
	for {
		answer, err := read(j.asRun(), ctx, j.run.ID)
		if !client.Temporary(err) || !j.awaitResend(ctx) {
			return answer, err
		}
	}
}

func isNull(value json.RawMessage) bool { return len(value) == 0 || string(value) == "null" }
