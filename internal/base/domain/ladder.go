package domain

// Tier is a rung of the ladder.
type Tier string

// The rungs, from the lowest.
const (
	TierWorkflow Tier = "WORKFLOW"
	TierFactory  Tier = "FACTORY"
	TierPerson   Tier = "PERSON"
)

// Tiers lists the rungs from the lowest.
func Tiers() []Tier { return []Tier{TierWorkflow, TierFactory, TierPerson} }

// Trigger is what opened a decision.
type Trigger string

// The triggers.
const (
	TriggerFailure            Trigger = "FAILURE"
	TriggerStop               Trigger = "STOP"
	TriggerUnresolvedDispatch Trigger = "UNRESOLVED_DISPATCH"
	TriggerAlert              Trigger = "ALERT"
	TriggerManual             Trigger = "MANUAL"
	TriggerEscalation         Trigger = "ESCALATION"
	TriggerRefresh            Trigger = "REFRESH"
)

// DecisionStatus is how far a decision has come.
type DecisionStatus string

// The statuses of a decision.
const (
	DecisionPending   DecisionStatus = "PENDING"
	DecisionStale     DecisionStatus = "STALE"
	DecisionDecided   DecisionStatus = "DECIDED"
	DecisionFailed    DecisionStatus = "FAILED"
	DecisionCancelled DecisionStatus = "CANCELLED"
)

// Open reports whether the decision still waits to be settled.
func (s DecisionStatus) Open() bool { return s == DecisionPending || s == DecisionStale }

// Decider is who settled a decision.
type Decider string

// The deciders.
const (
	ByModel  Decider = "MODEL"
	ByRules  Decider = "RULES"
	ByLimit  Decider = "LIMIT"
	BySystem Decider = "SYSTEM"
	ByPerson Decider = "PERSON"
)

// Deciders lists every decider.
func Deciders() []Decider { return []Decider{ByModel, ByRules, ByLimit, BySystem, ByPerson} }

// Action is something that a decision can do.
type Action string

// The actions.
const (
	ActionRetry      Action = "RETRY"
	ActionHandoff    Action = "HANDOFF"
	ActionWait       Action = "WAIT"
	ActionReroute    Action = "REROUTE"
	ActionReassign   Action = "REASSIGN"
	ActionPauseOrder Action = "PAUSE_WORK_ORDER"
	ActionReplan     Action = "REPLAN"
	ActionDrop       Action = "DROP"
	ActionEscalate   Action = "ESCALATE"
)

// SupervisorActions lists the actions that some supervisor may choose. Only a person drops work.
func SupervisorActions() []Action {
	return []Action{ActionRetry, ActionHandoff, ActionWait, ActionReroute, ActionReassign, ActionPauseOrder, ActionReplan, ActionEscalate}
}

// Actions lists every action.
func Actions() []Action { return append(SupervisorActions(), ActionDrop) }

// Option is an action, with its "workflow/station" if it moves a card.
type Option struct {
	Action      Action `json:"action"`
	Destination string `json:"destination,omitempty"`
}

func (o Option) String() string {
	if o.Destination == "" {
		return string(o.Action)
	}
	return string(o.Action) + " to " + o.Destination
}

// Escalation is why a decision passed to a higher rung.
type Escalation string

// The reasons for passing a decision up.
const (
	EscalationChosen           Escalation = "CHOSEN"
	EscalationLimitReached     Escalation = "LIMIT_REACHED"
	EscalationAgentMissing     Escalation = "AGENT_MISSING"
	EscalationHandoffRefused   Escalation = "HANDOFF_REFUSED"
	EscalationNotOffered       Escalation = "NOT_OFFERED"
	EscalationSupervisorFailed Escalation = "SUPERVISOR_FAILED"
	EscalationRaised           Escalation = "RAISED"
)

// Escalations lists every reason.
func Escalations() []Escalation {
	return []Escalation{
		EscalationChosen, EscalationLimitReached, EscalationAgentMissing, EscalationHandoffRefused,
		EscalationNotOffered, EscalationSupervisorFailed, EscalationRaised,
	}
}

// Outcome is what became of the work after a decision.
type Outcome string

// The outcomes.
const (
	OutcomeFinished   Outcome = "FINISHED"
	OutcomeStuckAgain Outcome = "STUCK_AGAIN"
	OutcomeDropped    Outcome = "DROPPED"
)

// Supervision is a piece's one place on the ladder. While it lasts, no other card of the piece is raised.
type Supervision struct {
	// DecisionID is the latest decision, and CardID the card that it is about.
	DecisionID string `json:"decisionId"`
	CardID     string `json:"cardId"`
	Tier       Tier   `json:"tier"`
	Open       bool   `json:"open,omitempty"`
	// RunID or ReplanID is what the decision started. The supervision lasts until that has ended or paused.
	RunID    string `json:"runId,omitempty"`
	ReplanID string `json:"replanId,omitempty"`
}

// AlertKind is what a scan found.
type AlertKind string

// The kinds of alert.
const (
	AlertCallOverdue     AlertKind = "CALL_OVERDUE"
	AlertOrderStuck      AlertKind = "ORDER_STUCK"
	AlertHandoffsRefused AlertKind = "HANDOFFS_REFUSED"
	AlertPersonOverdue   AlertKind = "PERSON_OVERDUE"
	AlertQueueHeld       AlertKind = "QUEUE_HELD"
)

// AlertKinds lists every kind.
func AlertKinds() []AlertKind {
	return []AlertKind{AlertCallOverdue, AlertOrderStuck, AlertHandoffsRefused, AlertPersonOverdue, AlertQueueHeld}
}

// InboxKind is what an inbox entry asks a person to look at.
type InboxKind string

// The kinds of inbox entry.
const (
	InboxDecision       InboxKind = "DECISION"
	InboxStaleDecision  InboxKind = "STALE_DECISION"
	InboxPausedRun      InboxKind = "PAUSED_RUN"
	InboxSupersededCard InboxKind = "SUPERSEDED_CARD"
	InboxProposedItems  InboxKind = "PROPOSED_ITEMS"
	InboxMergeConflict  InboxKind = "MERGE_CONFLICT"
	InboxDispatch       InboxKind = "DISPATCH"
	InboxWorkOrder      InboxKind = "WORK_ORDER"
	InboxHeldQueue      InboxKind = "HELD_QUEUE"
	InboxCapReached     InboxKind = "CAP_REACHED"
)

// InboxKinds lists every kind.
func InboxKinds() []InboxKind {
	return []InboxKind{
		InboxDecision, InboxStaleDecision, InboxPausedRun, InboxSupersededCard,
		InboxProposedItems, InboxMergeConflict, InboxDispatch, InboxWorkOrder, InboxHeldQueue, InboxCapReached,
	}
}

// ReplanStatus is how far a replan has come.
type ReplanStatus string

// The statuses of a replan.
const (
	ReplanRunning  ReplanStatus = "RUNNING"
	ReplanPlanned  ReplanStatus = "PLANNED"
	ReplanInvalid  ReplanStatus = "INVALID"
	ReplanRefunded ReplanStatus = "REFUNDED"
)

// Autonomy is how far the planner may go without a person. The zero value sets no cap.
type Autonomy string

// The levels of autonomy, from the lowest.
const (
	AutonomyOff     Autonomy = "OFF"
	AutonomySuggest Autonomy = "SUGGEST"
	AutonomyAct     Autonomy = "ACT"
)

// Autonomies lists the levels from the lowest.
func Autonomies() []Autonomy { return []Autonomy{AutonomyOff, AutonomySuggest, AutonomyAct} }
