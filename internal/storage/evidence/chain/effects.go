package chain

import (
	"cmp"
	"encoding/json"
	"slices"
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

// effects follows a chain's permits. Their texts are filled in last, since an export may disclose them after its events.
type effects struct {
	issued  map[string]*dispatch // by permit
	claimed map[string]*dispatch
	masked  map[string]string // the digest of each attempt's action, once its secrets are masked
	claims  []*dispatch
}

// dispatch is an effect with the digests of its texts. Of each text's digests, the first that is disclosed counts.
type dispatch struct {
	Effect
	attemptID string
	action    [2]string
	receipts  [][3]string
}

func (e *effects) note(event *Event[Fields]) {
	data := event.Data
	permitID := data.Text("permitId")
	switch claim := e.claimed[permitID]; event.Type {
	case "executor.outcome":
		if digest := data.Text(MaskedDigest); digest != "" {
			e.masked[data.Text("attemptId")] = digest
		}
	case "permit.issued":
		e.issued[permitID] = &dispatch{Effect: permitted(data), attemptID: data.Text("attemptId"), action: [2]string{data.Text("actionDigest")}}
	case "permit.claimed":
		if permit := cmp.Or(e.issued[permitID], &dispatch{Effect: permitted(nil)}); permit.Effect.Effect.Outside() {
			claim = new(*permit)
			claim.ClaimedAt, claim.ClaimedBy, claim.action[1] = event.At, event.Actor, e.masked[claim.attemptID]
			e.claimed[permitID], e.claims = claim, append(e.claims, claim)
		}
	case "prompt.answered":
		if claim != nil {
			claim.PromptAnswer = Field[domain.PromptAnswer](data, "promptAnswer")
		}
	case "receipt.recorded", "dispatch.reconciled":
		if claim != nil {
			claim.receive(event)
		}
	}
}

// list returns the effects in the order of their claims, with those of their texts that were disclosed.
func (e *effects) list(texts map[string]string) (list []Effect) {
	list = slices.Grow(list, len(e.claims))
	for _, claim := range e.claims {
		var action Fields
		if json.Unmarshal([]byte(cmp.Or(texts[claim.action[0]], texts[claim.action[1]])), &action) == nil {
			claim.Arguments = action["arguments"]
		}
		for i, digests := range claim.receipts {
			claim.Receipts[i].Text = cmp.Or(texts[digests[0]], texts[digests[1]], texts[digests[2]])
		}
		list = append(list, claim.Effect)
	}
	return list
}

func permitted(permit Fields) Effect {
	effect := Effect{
		PermitID: permit.Text("permitId"), Action: permit.Text("action"), Effect: policy.Effect(permit.Text("effect")),
		Waived: Field[bool](permit, "waived"), PromptAnswer: Field[domain.PromptAnswer](permit, "promptAnswer"), Outcome: domain.ReceiptUnknown,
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

func (d *dispatch) receive(event *Event[Fields]) {
	data := event.Data
	d.Outcome = cmp.Or(Field[domain.ReceiptStatus](data, "outcome"), domain.ReceiptUnknown)
	d.Disputed = event.Type != "dispatch.reconciled" && (d.Disputed || Field[bool](data, "contradicts"))
	d.Receipts = append(d.Receipts, Receipt{Source: data.Text("source"), Author: data.Text("author"), Status: data.Text("status"), At: event.At})
	d.receipts = append(d.receipts, [3]string{data.Text("noteDigest"), data.Text("referenceDigest"), data.Text("resultDigest")})
}
