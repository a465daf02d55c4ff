package managed

import (
	"encoding/json"
	"errors"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/spec/policy"
)

// summaryArtifact keeps the summary with which a run was finished.
const summaryArtifact = "summary"

func finishTool() client.Tool {
	return client.Tool{
		Name: policy.Finish, Description: "End the task as done. Give artifacts, by name, and a route only if the brief names some.",
		Arguments: json.RawMessage(`{"type":"object","required":["summary"],
			"properties":{"summary":{"type":"string"},"artifacts":{"type":"object"},"route":{"type":"string"}}}`),
	}
}

func resultOf(runID string, arguments json.RawMessage) (*client.RunCompleteInput, error) {
	var given struct {
		Summary   string                     `json:"summary"`
		Artifacts map[string]json.RawMessage `json:"artifacts"`
		Route     string                     `json:"route"`
	}
	if json.Unmarshal(arguments, &given) != nil || given.Summary == "" {
		return nil, errors.New("finish takes a summary as text, and may take artifacts as an object and a route as text")
	}
	if given.Artifacts == nil {
		given.Artifacts = map[string]json.RawMessage{}
	}
	if given.Artifacts[summaryArtifact] == nil {
		given.Artifacts[summaryArtifact], _ = json.Marshal(given.Summary) // Strings always encode.
	}
	artifacts, err := json.Marshal(given.Artifacts)
	if err != nil {
		return nil, err
	}
	return &client.RunCompleteInput{RunID: runID, Artifacts: artifacts, Route: given.Route}, nil
}

// Summary returns what the executor of a completed run said of its work.
func Summary(run client.Run) string {
	var (
		artifacts map[string]json.RawMessage
		text      string
	)
	if json.Unmarshal(run.Artifacts, &artifacts) != nil || json.Unmarshal(artifacts[summaryArtifact], &text) != nil {
		return string(run.Artifacts)
	}
	return text
}
