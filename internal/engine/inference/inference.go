// Package inference gets one well-formed answer from a model, on a run's behalf.
//
// It tries each model in turn, fits the prompt to it, and keeps every call on the record and
// within budget. No transaction is open while a model thinks.
package inference

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/base/secret"
	"github.com/andon/andon/internal/engine/factory"
	"github.com/andon/andon/internal/llm"
	"github.com/andon/andon/internal/llm/prompt"
	"github.com/andon/andon/internal/spec/definition"
	"github.com/andon/andon/internal/storage/store"
	"github.com/andon/andon/recovery"
)

// Service asks models.
type Service struct {
	Store     *store.Store
	Factories *factory.Registry
	Catalog   *llm.Catalog
	// DefaultModel is the organization's.
	DefaultModel string
	// ReadableEvidence keeps each prompt, reply and summary of reasoning.
	ReadableEvidence bool
	// ReviewCap begins the hold of a factory in which a call has reached a cap.
	ReviewCap func(ctx context.Context, factory string) error
}

// Question is one thing to ask.
type Question struct {
	RunID  string
	Agent  Persona
	Prompt prompt.Prompt
	// OtherNotes are those that the prompt draws on besides the agent's.
	OtherNotes []*ent.Note
	Serves     Purpose
	// Secrets, if set, masks the prompt and learns from it. Read then gets the output as it was written,
	// and must mask what it keeps. Otherwise the store's masker masks both.
	Secrets *secret.Masker
	// Read takes the model's output, or says what is wrong with its shape.
	Read func(output string) error
	// DuringPause is set if the question comes from a paused run. Any other is not wanted once its run has stopped.
	DuringPause bool
	// Wanted, if set, reports, under the run's lock, whether another call is still worth making.
	Wanted func(ctx context.Context, tx *store.Tx) (bool, error)
}

// Purpose is what a call is for: a decision, a managed attempt, or the proposal that a guardian judges.
type Purpose struct {
	DecisionID string      `json:"decisionId,omitempty"`
	Tier       domain.Tier `json:"tier,omitempty"`

	AttemptID     string `json:"attemptId,omitempty"`
	ObservationID string `json:"observationId,omitempty"`
	ActionDigest  string `json:"actionDigest,omitempty"`
}

// Answer is how a question ended. In the zero Answer, Read took the output.
type Answer struct {
	// Stop, if set, is why there is no output.
	Stop *recovery.Reason
	// UseRules is set when every model before `rules` in the list of fallbacks failed.
	UseRules bool
}

// Withdrawn reports whether a call was not made because it was no longer wanted, or its factory is paused or has reached a cap.
func (a Answer) Withdrawn() bool { return a.Stop != nil && a.Stop.Code == recovery.Superseded }

var stopForFailure = map[llm.FailureClass]recovery.Code{
	llm.Retryable:     recovery.ProviderUnavailable,
	llm.Incomplete:    recovery.ProviderIncomplete,
	llm.Misconfigured: recovery.ProviderMisconfigured,
	llm.Capability:    recovery.CapabilityMissing,
}

// Ask falls back only on a provider's failure. Output of the wrong shape gets one repair. A
// refusal is never repaired, retried or put to another model. The error is ctx's or the store's.
func (s *Service) Ask(ctx context.Context, q Question) (Answer, error) {
	var (
		failures []string
		lastCode recovery.Code
		repaired bool
	)
	q.Prompt = q.Prompt.Masked(s.secretsFor(q))
	for _, name := range q.Agent.Models {
		if name == definition.RulesModel {
			return Answer{UseRules: true}, nil
		}
		result, err := s.call(ctx, q, name, nil)
		if err == nil && result.flaw != "" && !repaired {
			repaired = true
			result, err = s.call(ctx, q, name, &result)
		}
		switch reply := result.reply; {
		case err != nil || result.stop != nil:
			return Answer{Stop: result.stop}, err
		case reply.Kind == llm.Failed:
			failures, lastCode = append(failures, name+": "+reply.Failure.Message), stopForFailure[reply.Failure.Class]
		case reply.Kind == llm.Refusal:
			return stopped(recovery.ExecutorRefused, domain.SourceExecutor, "%s refused: %s", name, domain.Excerpt(reply.Text)), nil
		case result.flaw != "":
			return stopped(recovery.InvalidOutput, domain.SourceRuntime, "%s gave no usable reply, even when asked again: %s", name, result.flaw), nil
		default:
			return Answer{}, nil
		}
	}
	return stopped(lastCode, domain.SourceProvider, "%s", strings.Join(failures, "; ")), nil
}

func (s *Service) secretsFor(q Question) *secret.Masker { return cmp.Or(q.Secrets, s.Store.Secrets) }

func stopped(code recovery.Code, source domain.StopSource, format string, args ...any) Answer {
	return Answer{Stop: &recovery.Reason{Code: code, Source: source, Message: fmt.Sprintf(format, args...)}}
}

// Persona is an agent as it is asked.
type Persona struct {
	*definition.Agent
	InstructionVersion int
	DefinitionVersion  int
	// Models is the effective model and its fallbacks.
	Models []string
	Notes  []*ent.Note
}

// PersonaOf returns a factory's agent, with its memory as it is now.
func (s *Service) PersonaOf(ctx context.Context, client *ent.Client, current *factory.Current, name string) (Persona, error) {
	agent := current.Definition.Agents[name]
	notes, err := factory.Notes(ctx, client, current.Name, agent.Memory)
	return Persona{
		Agent: agent, InstructionVersion: current.InstructionVersions[name], DefinitionVersion: current.Version,
		Models: s.ModelsOf(current.Definition, agent), Notes: notes,
	}, err
}

// ModelsOf returns an agent's model and its fallbacks: its own, else the factory's, else the organization's.
func (s *Service) ModelsOf(factory *definition.Factory, agent *definition.Agent) []string {
	for _, models := range [][]string{agent.Models, factory.Models} {
		if len(models) > 0 {
			return models
		}
	}
	return []string{s.DefaultModel}
}

// FollowsRules reports whether the agent needs no provider.
func (p Persona) FollowsRules() bool { return p.Models[0] == definition.RulesModel }

// Memory returns the agent's notes as lines of a brief.
func (p Persona) Memory() []prompt.Line { return NotesOf(p.Notes).AgentLines() }
