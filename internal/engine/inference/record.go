package inference

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/ent/modelcall"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/engine/budget"
	"github.com/andon/andon/internal/engine/factory"
	"github.com/andon/andon/internal/engine/runs"
	"github.com/andon/andon/internal/llm"
	"github.com/andon/andon/internal/storage/evidence"
	"github.com/andon/andon/internal/storage/store"
	"github.com/andon/andon/recovery"
)

// record is a call that is durable, and has its budget set aside.
type record struct {
	id          string
	reservation budget.Reservation
}

// begin stores a prepared input before it is sent, unless it is no longer wanted or cannot be paid for.
func (s *Service) begin(ctx context.Context, q Question, input prepared, willSend bool) (begun record, stop *recovery.Reason, err error) {
	_, err = runs.Change(ctx, s.Store, q.RunID, func(ctx context.Context, tx *store.Tx, run *ent.Run) (err error) {
		begun, stop = record{id: domain.ModelCallID.New()}, nil
		wanted := run.Status == domain.RunRunning || (q.DuringPause && run.Status == domain.RunPaused)
		if wanted && q.Wanted != nil {
			wanted, err = q.Wanted(ctx, tx)
		}
		if !wanted {
			stop = withdrawn("The answer was no longer needed.")
			return err
		}
		if why, err := s.reasonToWait(ctx, tx, run); why != "" || err != nil {
			stop = withdrawn(why)
			return err
		}
		if willSend {
			accounts, err := budget.LoadFor(ctx, tx, s.Factories, run)
			if err != nil {
				return err
			}
			var exhausted string
			call := budget.Call{InputTokens: input.tokens, MaxOutputTokens: input.spec.MaxOutputTokens, Cost: input.spec.Price.Cost}
			if begun.reservation, exhausted = accounts.Reserve(call); exhausted != "" {
				stop = new(recovery.OverBudget(exhausted))
				return nil
			}
		}
		s.addCall(tx, begun.id, run, q, input)
		return nil
	})
	return begun, stop, err
}

func withdrawn(why string) *recovery.Reason {
	return &recovery.Reason{Code: recovery.Superseded, Source: domain.SourceRuntime, Message: why}
}

// reasonToWait says why no model may be called in a locked run's factory for now, or "" if one may.
func (s *Service) reasonToWait(ctx context.Context, tx *store.Tx, run *ent.Run) (string, error) {
	current, err := s.Factories.Locked(ctx, tx, run.Factory)
	if err != nil {
		return "", err
	}
	if current.Paused {
		return "The factory is paused until a person resumes it.", nil
	}
	capped, err := budget.CapReached(ctx, tx, current)
	if capped == nil || err != nil {
		return "", err
	}
	return capped.Summary(), nil
}

func (s *Service) addCall(tx *store.Tx, id string, run *ent.Run, q Question, input prepared) {
	role, text := q.Prompt.Role, transcript(input.Request)
	notes := factory.Refs(q.Agent.Notes)
	for _, other := range factory.Refs(q.OtherNotes) {
		if !slices.Contains(notes, other) {
			notes = append(notes, other)
		}
	}
	call := &ent.ModelCall{
		ID: id, Factory: run.Factory, RunID: run.ID, AttemptID: q.Serves.AttemptID, DecisionID: q.Serves.DecisionID, Tier: q.Serves.Tier,
		Model: input.Model, Repair: len(input.Messages) > 1, Prompt: role.Name, PromptVersion: role.Version,
		InstructionVersion: q.Agent.InstructionVersion, Notes: notes, InputHash: evidence.Digest(text),
		EstimatedTokens: input.tokens, MaxInputTokens: input.spec.MaxInputTokens, Cuts: input.cuts, CreatedAt: tx.Now,
	}
	if s.ReadableEvidence {
		call.Input = text
	}
	tx.Add(call)
	tx.Record(run.ID, "model.called", store.Data{
		"callId": id, "serves": q.Serves, "model": call.Model, "repair": call.Repair, "inputDigest": call.InputHash, "cuts": len(call.Cuts),
		"prompt": role.Name, "promptVersion": role.Version, "promptDigest": evidence.Digest(role.Text()),
		"schemaVersion": role.Version, "schemaDigest": evidence.Digest(string(input.Schema)), "definitionVersion": q.Agent.DefinitionVersion,
		"agent": q.Agent.Name, "instructionVersion": call.InstructionVersion, "memory": call.Notes,
	})
}

// transcript is an input as one text, which is what its hash is of.
func transcript(request llm.Request) string {
	var text strings.Builder
	text.WriteString("[system]\n" + request.System + "\n")
	for _, message := range request.Messages {
		text.WriteString("\n[" + string(message.Role) + "]\n" + message.Text + "\n")
	}
	return text.String()
}

// end records what came of a call and what it used, whatever has become of the run.
func (s *Service) end(ctx context.Context, q Question, begun record, made result) error {
	reply := made.reply
	settings, err := json.Marshal(reply.Settings)
	if err != nil {
		return err
	}
	var reviewCapOf string
	_, err = runs.Change(ctx, s.Store, q.RunID, func(ctx context.Context, tx *store.Tx, run *ent.Run) error {
		call, err := store.One(ctx, tx, tx.ModelCall.Query().Where(modelcall.ID(begun.id)))
		if err != nil {
			return err
		}
		accounts, err := budget.LoadToCharge(ctx, tx, s.Factories, run)
		if err != nil {
			return err
		}
		if accounts.EndCall(begun.reservation, reply.Usage, reply.Unbilled); accounts.CapNeedsReview() {
			reviewCapOf = run.Factory
		}
		call.Result, call.Detail = made.summary()
		call.ResponseID, call.Settings, call.Usage, call.Latency = reply.ResponseID, settings, &reply.Usage, reply.Latency
		if s.ReadableEvidence {
			call.Reply, call.Reasoning = reply.Text, reply.Reasoning
		}
		tx.Record(run.ID, "model.replied", store.Data{
			"callId": call.ID, "result": call.Result, "responseId": call.ResponseID, "settings": reply.Settings,
			"inputTokens": reply.Usage.InputTokens, "cachedInputTokens": reply.Usage.CachedInputTokens, "outputTokens": reply.Usage.OutputTokens,
			"cost": reply.Usage.Cost.Decimal(), "latencyMs": reply.Latency.Milliseconds(), "replyDigest": evidence.Digest(reply.Text),
		})
		if reply.Kind == llm.Refusal {
			tx.Record(run.ID, "provider.refusal", store.Data{"callId": call.ID, "provenance": "NATIVE"})
		}
		return nil
	})
	if reviewCapOf != "" {
		_ = s.ReviewCap(ctx, reviewCapOf) // If this fails, the next sweep begins the hold.
	}
	return err
}

func (r result) summary() (domain.CallResult, string) {
	switch {
	case r.reply.Kind == llm.Failed:
		return domain.CallFailed, r.reply.Failure.Message
	case r.reply.Kind == llm.Refusal:
		return domain.CallRefusal, domain.Excerpt(r.reply.Text)
	case r.flaw != "":
		return domain.CallInvalidOutput, r.flaw
	default:
		return domain.CallOutput, ""
	}
}
