package chain

import (
	"cmp"
	"encoding/json"
	"time"

	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/spec/policy"
)

// Effect is an action on the outside world whose permit was claimed, so that it may have happened.
// All of it is signed, or is a disclosed text whose digest is.
type Effect struct {
	PermitID string        `json:"permitId"`
	Action   string        `json:"action"`
	Effect   policy.Effect `json:"effect"`
	// Arguments is nil unless they were disclosed. Any secrets in them are masked.
	Arguments json.RawMessage `json:"arguments,omitempty"`
	// Approval is nil if no person approved it. Approvers lists each who did, and Quorums who had to.
	Approval  *Approval       `json:"approval,omitempty"`
	Approvers []Approval      `json:"approvers,omitempty"`
	Quorums   []domain.Quorum `json:"quorums,omitempty"`
	// Totals names those that its approvers let it pass.
	Totals []string `json:"approvedTotals,omitempty"`
	// Grant is nil unless a standing grant gave the permit.
	Grant *Grant `json:"grant,omitempty"`
	// PromptAnswer is the agent's word on what its user answered, if the question was left to its own prompt.
	PromptAnswer domain.PromptAnswer `json:"promptAnswer,omitempty"`
	// Waived is set if the policy only observed, and would otherwise have held the action back.
	Waived    bool                 `json:"waived"`
	ClaimedAt time.Time            `json:"claimedAt"`
	ClaimedBy string               `json:"claimedBy"`
	Outcome   domain.ReceiptStatus `json:"outcome"`
	// Disputed is set while receipts contradict each other and no person has reconciled them.
	Disputed bool      `json:"disputed"`
	Receipts []Receipt `json:"receipts,omitempty"`
}

// Approval is a person's leave for one exact action.
type Approval struct {
	By      string    `json:"by"`
	TokenID string    `json:"tokenId"`
	UserID  string    `json:"userId,omitempty"`
	At      time.Time `json:"at"`
}

// Grant is a person's leave for like actions. Its ID is the subject of a chain that says which.
type Grant struct {
	ID string `json:"id"`
	Approval
}

// Receipt is one statement of what came of an effect.
type Receipt struct {
	Source string    `json:"source"`
	Author string    `json:"author"`
	Status string    `json:"status"`
	At     time.Time `json:"at"`
	// Text is the executor's result, the service's reference or the person's note, if it was disclosed.
	Text string `json:"text,omitempty"`
}

// effects reads a verified chain, and lists its effects in the order of their claims.
func effects(entries []entry, texts map[string]string) (list []Effect) {
	issued, claimed := map[string]Fields{}, map[string]int{}
	masked := map[string]string{} // by attempt
	for _, event := range entries {
		permitID := event.Data.Text("permitId")
		switch event.Type {
		case "executor.outcome":
			masked[event.Data.Text("attemptId")] = event.Data.Text(MaskedDigest)
		case "permit.issued":
			issued[permitID] = event.Data
		case "permit.claimed":
			permit := issued[permitID]
			action := cmp.Or(texts[permit.Text("actionDigest")], texts[masked[permit.Text("attemptId")]])
			if effect := permitted(permit, action); effect.Effect.Outside() {
				effect.ClaimedAt, effect.ClaimedBy = event.At, event.Actor
				claimed[permitID], list = len(list), append(list, effect)
			}
		case "prompt.answered":
			if i, outside := claimed[permitID]; outside {
				list[i].PromptAnswer = Field[domain.PromptAnswer](event.Data, "promptAnswer")
			}
		case "receipt.recorded", "dispatch.reconciled":
			if i, outside := claimed[permitID]; outside {
				list[i].receive(event.Event, texts)
			}
		}
	}
	return list
}

func permitted(permit Fields, action string) Effect {
	effect := Effect{
		PermitID: permit.Text("permitId"), Action: permit.Text("action"), Effect: policy.Effect(permit.Text("effect")),
		Waived: Field[bool](permit, "waived"), PromptAnswer: Field[domain.PromptAnswer](permit, "promptAnswer"), Outcome: domain.ReceiptUnknown,
	}
	var disclosed Fields
	if json.Unmarshal([]byte(action), &disclosed) == nil {
		effect.Arguments = disclosed["arguments"]
	}
	if tokenID := permit.Text("approverId"); tokenID != "" {
		effect.Approval = &Approval{By: permit.Text("approvedBy"), TokenID: tokenID, At: Field[time.Time](permit, "approvedAt")}
		if effect.Approvers = Field[[]Approval](permit, "approvers"); effect.Approvers == nil {
			effect.Approvers = []Approval{*effect.Approval}
		}
		effect.Quorums, effect.Totals = Field[[]domain.Quorum](permit, "quorums"), Field[[]string](permit, "approvedTotals")
	}
	if id := permit.Text("grantId"); id != "" {
		effect.Grant = &Grant{id, Approval{By: permit.Text("grantedBy"), TokenID: permit.Text("granterId"), At: Field[time.Time](permit, "grantedAt")}}
	}
	return effect
}

func (e *Effect) receive(event *Event[Fields], texts map[string]string) {
	data := event.Data
	e.Outcome = cmp.Or(Field[domain.ReceiptStatus](data, "outcome"), domain.ReceiptUnknown)
	e.Disputed = event.Type != "dispatch.reconciled" && (e.Disputed || Field[bool](data, "contradicts"))
	e.Receipts = append(e.Receipts, Receipt{
		Source: data.Text("source"), Author: data.Text("author"), Status: data.Text("status"), At: event.At,
		Text: cmp.Or(texts[data.Text("noteDigest")], texts[data.Text("referenceDigest")], texts[data.Text("resultDigest")]),
	})
}
