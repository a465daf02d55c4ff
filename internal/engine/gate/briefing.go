package gate

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/andon/andon/ent"
	entattempt "github.com/andon/andon/ent/attempt"
	entpermit "github.com/andon/andon/ent/permit"
	entreceipt "github.com/andon/andon/ent/receipt"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/engine/inference"
	"github.com/andon/andon/internal/engine/runs"
	"github.com/andon/andon/internal/llm/prompt"
	"github.com/andon/andon/internal/spec/policy"
)

// Briefing is what both the executor and the guardian are told of a run. Only Task is needed.
type Briefing struct {
	// Instructions and Memory are the agent's own.
	Instructions string
	Memory       inference.Notes
	Task         string
	// Input is that of the run's card.
	Input    json.RawMessage
	Messages []domain.RunMessage
	// Earlier is oldest first.
	Earlier []EarlierAttempt
	Seen    *runs.Observation
}

// EarlierAttempt is one of a run's attempts, with what came of it.
type EarlierAttempt struct {
	Outcome  domain.AttemptOutcome `json:"outcome"`
	Message  string                `json:"message,omitempty"`
	Proposal *domain.Proposal      `json:"-"`
	Verdict  domain.Verdict        `json:"verdict"`
	// Reason is why it was not carried out.
	Reason string `json:"reason,omitempty"`
	// Receipt is the latest word on a permitted action. It is empty if there is none.
	Receipt domain.ReceiptStatus `json:"receipt,omitempty"`
	Result  json.RawMessage      `json:"-"`
}

func (b Briefing) opening(messages prompt.Keep) []prompt.Line {
	lines := append([]prompt.Line{prompt.Fact(prompt.Gist, b.Task, "task")}, b.Memory.AgentLines()...)
	if b.Input != nil {
		lines = append(lines, prompt.Fact(prompt.Detail, b.Input, "the task's input"))
	}
	for _, message := range b.Messages {
		lines = append(lines, prompt.Fact(messages, message.Text, "a person's message"))
	}
	return lines
}

// briefing describes the run to an agent, with up to so many of its earlier attempts.
func (a *lockedAttempt) briefing(ctx context.Context, agent inference.Persona, in policy.Situation, attempts int) (b Briefing, err error) {
	b = Briefing{Instructions: agent.Instructions, Memory: inference.NotesOf(agent.Notes), Task: a.run.Task, Messages: a.run.Messages}
	card, err := a.cardText(ctx)
	if err != nil {
		return b, err
	}
	b.Input = card.Input
	if in.Observation != nil {
		if err := json.Unmarshal(in.Observation, &b.Seen); err != nil {
			return b, err
		}
	}
	b.Earlier, err = a.earlier(ctx, attempts)
	return b, err
}

func (a *lockedAttempt) earlier(ctx context.Context, limit int) ([]EarlierAttempt, error) {
	rows, err := a.tx.Attempt.Query().Where(entattempt.RunID(a.run.ID), entattempt.IDLT(a.ID), entattempt.OutcomeNEQ(domain.OutcomeNone)).
		Order(ent.Desc(entattempt.FieldID)).Limit(limit).All(ctx)
	if err != nil || len(rows) == 0 {
		return nil, err
	}
	slices.Reverse(rows)
	earlier, permitIDs := make([]EarlierAttempt, len(rows)), make([]string, len(rows))
	for i, row := range rows {
		permitIDs[i] = row.PermitID
		earlier[i] = EarlierAttempt{Outcome: row.Outcome, Message: row.Message, Proposal: row.Proposal, Verdict: row.Verdict, Reason: row.Reason}
		if row.Stop != nil && row.Proposal != nil {
			earlier[i].Reason = row.Stop.Message
		}
	}
	unused, err := a.tx.Permit.Query().Where(entpermit.IDIn(permitIDs...), entpermit.StatusEQ(domain.PermitIssued)).IDs(ctx)
	if err != nil {
		return nil, err
	}
	for _, id := range unused {
		earlier[slices.Index(permitIDs, id)].Reason = "Its permit was not used, so it did not happen."
	}
	receipts, err := a.tx.Receipt.Query().Where(entreceipt.PermitIDIn(permitIDs...)).Order(ent.Asc(entreceipt.FieldID)).All(ctx)
	for _, receipt := range receipts {
		attempt := &earlier[slices.Index(permitIDs, receipt.PermitID)]
		attempt.Receipt = receipt.Status
		if receipt.Source == domain.FromExecutor {
			attempt.Result = receipt.Result
		}
	}
	return earlier, err
}
