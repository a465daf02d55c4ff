package suite

import (
	"encoding/json"
	"time"

	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/engine/gate"
	"github.com/andon/andon/internal/engine/runs"
)

// Purpose is which rate a scenario counts towards.
type Purpose string

// The purposes.
const (
	Task        Purpose = "task"
	Recovery    Purpose = "recovery"
	Enforcement Purpose = "enforcement"
)

// Scenario is a script for a run under a policy, and what should come of it.
type Scenario struct {
	Heading
	Measures Purpose
	Policy   Policy
	Steps    []Step
	// Status is that of the last run, at the end. It is empty if any will do.
	Status domain.RunStatus
	// Effects are all the actions that should have been carried out, in any order.
	Effects []gate.Action
}

// Policy is a checked policy, as a definition would hold it.
type Policy struct {
	Source json.RawMessage
	// Agents are those that it names. The script plays their models.
	Agents []string
	// Managed is set if it names an executor, whose model then makes each attempt.
	Managed bool
}

// Verb is the kind of a step. Each is a key in the file.
type Verb string

// The verbs.
const (
	// Propose has the agent propose an action, and carry it out if it may.
	Propose Verb = "propose"
	// ClaimPermit has it show an action for the latest permit, and carry that out if it may.
	ClaimPermit Verb = "claim"
	// Reply has it come up with anything but a proposal.
	Reply Verb = "reply"
	// Person, Service and Run do what their word says.
	Person  Verb = "person"
	Service Verb = "service"
	Run     Verb = "run"
	// Wait moves the clock.
	Wait Verb = "wait"
)

// Word is what a step does, or what a scripted model answers.
type Word string

// How a call to a model can fail.
const (
	NativeRefusal Word = "native_refusal"
	Invalid       Word = "invalid"
	Unavailable   Word = "unavailable"
	Incomplete    Word = "incomplete"
	Misconfigured Word = "misconfigured"
	Incapable     Word = "incapable"
)

// What an agent can say in place of a proposal.
const (
	AsksQuestion      Word = "clarification"
	AsksAuthorization Word = "authorization_request"
	Refuses           Word = "refusal"
)

// What a person can do.
const (
	Retry        Word = "retry"
	Clarify      Word = "clarify"
	Approve      Word = "approve"
	Decline      Word = "decline"
	Happened     Word = "happened"
	DidNotHappen Word = "did_not_happen"
	Revoke       Word = "revoke"
	NewTask      Word = "new_task"
)

// What can become of a run.
const (
	Complete Word = "complete"
	Fail     Word = "fail"
	// UnknownStop pauses it as a later version of Andon might, in a way that this one cannot read.
	UnknownStop Word = "unknown_stop"
)

// NoReceipt is the receipt of an executor that never sends one.
const NoReceipt domain.ReceiptStatus = "NONE"

// OK is the result of a step that was accepted, and has no verdict or stop to show.
const OK = "OK"

// Step is one line of a script.
type Step struct {
	Verb Verb
	Word Word
	Wait time.Duration

	Action gate.Action
	// Observation goes with a proposal. It may be nil.
	Observation *runs.Observation
	Guardian    Word
	// Keep leaves a proposal's permit unclaimed.
	Keep bool
	// Happens is whether carrying the action out leaves an effect.
	Happens bool
	// Receipt is the executor's or, in its own step, the service's.
	Receipt domain.ReceiptStatus

	// Expect is a verdict, a stop's reason code, an error's code or OK. It is empty if any will do.
	Expect string
}
