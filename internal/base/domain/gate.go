package domain

import "encoding/json"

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
