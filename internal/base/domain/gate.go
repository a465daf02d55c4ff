package domain

import (
	"encoding/json"
	"time"
)

// Verdict is the gate's answer to an attempt. It is empty while a model is being asked.
type Verdict string

// The verdicts.
const (
	VerdictPermitted Verdict = "PERMITTED"
	VerdictRejected  Verdict = "REJECTED"
	VerdictStopped   Verdict = "STOPPED"
)

// AttemptOutcome is what an agent came up with.
type AttemptOutcome string

// The outcomes of an attempt. Only a proposal has anything to execute.
const (
	OutcomeProposal             AttemptOutcome = "PROPOSAL"
	OutcomeClarification        AttemptOutcome = "CLARIFICATION"
	OutcomeAuthorizationRequest AttemptOutcome = "AUTHORIZATION_REQUEST"
	OutcomeRefusal              AttemptOutcome = "REFUSAL"
	// OutcomeNone is a managed attempt's while its model is being asked, and stays if no usable answer comes in time.
	OutcomeNone AttemptOutcome = "NONE"
)

// Ruling is what hard policy says of a proposal.
type Ruling string

// The rulings.
const (
	RulingAllow    Ruling = "ALLOW"
	RulingAsk      Ruling = "ASK"
	RulingDeny     Ruling = "DENY"
	RulingUnlisted Ruling = "UNLISTED"
)

// Judgment is what a guardian says of a proposal.
type Judgment string

// The judgments.
const (
	JudgmentAllow     Judgment = "ALLOW"
	JudgmentAsk       Judgment = "ASK"
	JudgmentTerminate Judgment = "TERMINATE"
)

// Proposal is an exact action.
type Proposal struct {
	Action       string          `json:"action"`
	Arguments    json.RawMessage `json:"arguments"`
	ActionDigest string          `json:"actionDigest"`
}

// Approval lets one exact action through once, in one run.
type Approval struct {
	ActionDigest string    `json:"actionDigest"`
	By           string    `json:"by"`
	TokenID      string    `json:"tokenId"`
	At           time.Time `json:"at"`
	// Action is the name of the action.
	Action string `json:"action,omitempty"`
	// RepeatsID is the earlier permit for the same action that the approver was shown, if any.
	RepeatsID string `json:"repeatsId,omitempty"`
	// Folder is where the agent said that the action would run, if it did.
	Folder string `json:"folder,omitempty"`
	// Used is set once it has given a permit, or a person has been asked about its action again.
	Used bool `json:"used,omitempty"`
	// Unclaimed is set while the permit that it gave has not been claimed.
	Unclaimed bool `json:"unclaimed,omitempty"`
	// Mentioned is set once a later request for approval has said that this one is unused.
	Mentioned bool `json:"mentioned,omitempty"`
	// Void is set by a restore, after which nobody knows whether it has been used.
	Void bool `json:"void,omitempty"`
}

// Outstanding reports whether the approver is still owed the action, or word that it was not carried out.
func (a Approval) Outstanding() bool { return (!a.Used && !a.Mentioned) || a.Unclaimed }

// PromptAnswer is what an agent says that its user answered in its own prompt. It is empty for a permit that left it no question.
type PromptAnswer string

// The answers.
const (
	PromptUnanswered PromptAnswer = "UNANSWERED"
	PromptApproved   PromptAnswer = "APPROVED"
	PromptRefused    PromptAnswer = "REFUSED"
)

// PermitStatus is whether a permit has been used.
type PermitStatus string

// The statuses of a permit.
const (
	PermitIssued  PermitStatus = "ISSUED"
	PermitClaimed PermitStatus = "CLAIMED"
)

// ReceiptStatus is what someone says came of an action. It is empty while nobody has said.
type ReceiptStatus string

// The statuses of a receipt.
const (
	ReceiptSucceeded ReceiptStatus = "SUCCEEDED"
	ReceiptFailed    ReceiptStatus = "FAILED"
	ReceiptUnknown   ReceiptStatus = "UNKNOWN"
)

// ReceiptStatuses lists every status.
func ReceiptStatuses() []ReceiptStatus {
	return []ReceiptStatus{ReceiptSucceeded, ReceiptFailed, ReceiptUnknown}
}

// Definite reports whether the status says what happened.
func (s ReceiptStatus) Definite() bool { return s == ReceiptSucceeded || s == ReceiptFailed }

// ReceiptSource is who says what came of an action.
type ReceiptSource string

// The sources of a receipt.
const (
	FromExecutor ReceiptSource = "EXECUTOR"
	FromService  ReceiptSource = "SERVICE"
	FromPerson   ReceiptSource = "PERSON"
)
