package recovery

import (
	"maps"
	"slices"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/internal/base/domain"
)

// Code is the exact reason for a stop.
type Code string

// The reason codes.
const (
	ExecutorRefused        Code = "EXECUTOR_REFUSED"
	GuardianRefused        Code = "GUARDIAN_REFUSED"
	ClarificationRequested Code = "CLARIFICATION_REQUESTED"
	ApprovalRequired       Code = "APPROVAL_REQUIRED"
	ApprovalUnused         Code = "APPROVAL_UNUSED"
	AuthorizationRequested Code = "AUTHORIZATION_REQUESTED"
	PolicyDenied           Code = "POLICY_DENIED"
	GuardianTerminated     Code = "GUARDIAN_TERMINATED"
	CapabilityMissing      Code = "CAPABILITY_MISSING"
	ProviderUnavailable    Code = "PROVIDER_UNAVAILABLE"
	ProviderIncomplete     Code = "PROVIDER_INCOMPLETE"
	ProviderMisconfigured  Code = "PROVIDER_MISCONFIGURED"
	InvalidOutput          Code = "INVALID_OUTPUT"
	UnknownAction          Code = "UNKNOWN_ACTION"
	DispatchUnconfirmed    Code = "DISPATCH_UNCONFIRMED"
	RunFailed              Code = "RUN_FAILED"
	Abandoned              Code = "ABANDONED"
	Superseded             Code = "SUPERSEDED"
	Revoked                Code = "REVOKED"
	BudgetExhausted        Code = "BUDGET_EXHAUSTED"
	Looping                Code = domain.CodeLooping
)

// Category is the kind of a stop.
type Category string

// The categories.
const (
	CategoryRefusal       Category = "REFUSAL"
	CategoryClarification Category = "CLARIFICATION"
	CategoryAuthorization Category = "AUTHORIZATION"
	CategoryPolicy        Category = "POLICY"
	CategoryCapability    Category = "CAPABILITY"
	CategoryProvider      Category = "PROVIDER"
	CategoryInvalidOutput Category = "INVALID_OUTPUT"
	CategoryExecution     Category = "EXECUTION"
	CategoryLimit         Category = "LIMIT"
	CategoryUnknown       Category = "UNKNOWN"
)

// Action is what a stop calls for.
type Action string

// The recovery actions.
const (
	Retry            Action = "RETRY"
	FixConfiguration Action = "FIX_CONFIGURATION"
	Clarify          Action = "CLARIFY"
	Approve          Action = "APPROVE"
	Reconcile        Action = "RECONCILE"
	NewTask          Action = "NEW_TASK"
	Inspect          Action = "INSPECT"
)

type meaning struct {
	category Category
	status   domain.RunStatus
	action   Action
}

var stopTable = map[Code]meaning{
	ExecutorRefused:        {CategoryRefusal, domain.RunPaused, Clarify},
	GuardianRefused:        {CategoryRefusal, domain.RunPaused, Clarify},
	ClarificationRequested: {CategoryClarification, domain.RunPaused, Clarify},
	ApprovalRequired:       {CategoryAuthorization, domain.RunPaused, Approve},
	ApprovalUnused:         {CategoryAuthorization, domain.RunPaused, Approve},
	AuthorizationRequested: {CategoryAuthorization, domain.RunPaused, Clarify},
	PolicyDenied:           {CategoryPolicy, domain.RunPaused, NewTask},
	GuardianTerminated:     {CategoryPolicy, domain.RunTerminated, NewTask},
	CapabilityMissing:      {CategoryCapability, domain.RunPaused, NewTask},
	ProviderUnavailable:    {CategoryProvider, domain.RunPaused, Retry},
	ProviderIncomplete:     {CategoryProvider, domain.RunPaused, Retry},
	ProviderMisconfigured:  {CategoryProvider, domain.RunPaused, FixConfiguration},
	InvalidOutput:          {CategoryInvalidOutput, domain.RunPaused, Retry},
	UnknownAction:          {CategoryInvalidOutput, domain.RunPaused, Retry},
	DispatchUnconfirmed:    {CategoryExecution, domain.RunPaused, Reconcile},
	Looping:                {CategoryExecution, domain.RunPaused, Retry},
	RunFailed:              {CategoryExecution, domain.RunFailed, NewTask},
	Abandoned:              {CategoryExecution, domain.RunFailed, NewTask},
	Superseded:             {CategoryExecution, domain.RunBlocked, NewTask},
	Revoked:                {CategoryExecution, domain.RunRevoked, NewTask},
	BudgetExhausted:        {CategoryLimit, domain.RunPaused, NewTask},
}

// remedy is what a person does about a stop.
type remedy struct {
	// recoveries are those that resume the run.
	recoveries []domain.Recovery
	// advice ends the refusal of any other.
	advice string
}

var remedies = map[Action]remedy{
	Retry:            {[]domain.Recovery{domain.RecoverRetry}, "retry it"},
	FixConfiguration: {[]domain.Recovery{domain.RecoverRetry}, "mend the configuration, then retry it"},
	Reconcile:        {[]domain.Recovery{domain.RecoverRetry}, "reconcile its action, then retry it"},
	Clarify:          {[]domain.Recovery{domain.RecoverClarify}, "clarify it with a message"},
	Approve:          {[]domain.Recovery{domain.RecoverApprove, domain.RecoverDecline}, "approve or decline its action"},
	NewTask:          {nil, "it cannot go on, so revoke it or settle its decision"},
}

// Recoveries lists the recoveries that resume a run whose stop asks for this action.
func (a Action) Recoveries() []domain.Recovery { return remedies[a].recoveries }

// failureCodes are what a run fails with when it may not pause to be retried.
var failureCodes = map[Category]string{
	CategoryProvider:      domain.CodeProviderFailed,
	CategoryInvalidOutput: domain.CodeInvalidOutput,
}

// contextVersion is the only version of a stop that this build can act on.
const contextVersion = 1

// Context says why a run stopped, and how to recover.
type Context struct {
	domain.Stop
	Category       Category `json:"category"`
	RecoveryAction Action   `json:"recoveryAction"`
}

// Explain completes a stored stop from the table. It returns nil for nil.
func Explain(stop *domain.Stop) *Context {
	if stop == nil {
		return nil
	}
	row, known := stopTable[Code(stop.ReasonCode)]
	if !known || stop.Version != contextVersion {
		row = meaning{category: CategoryUnknown, action: Inspect}
	}
	return &Context{Stop: *stop, Category: row.category, RecoveryAction: row.action}
}

// ContextOf returns the run's stop context, or nil if it has not stopped.
func ContextOf(run *ent.Run) *Context {
	if run.Stop == nil && run.Status == domain.RunPaused {
		return Explain(&domain.Stop{
			ID: run.ID, Version: contextVersion, Source: domain.SourceRuntime, ReasonCode: string(CategoryUnknown),
			Message: "The run is paused, and no reason is on record.", DispatchCertainty: domain.Unconfirmed, CreatedAt: run.CreatedAt,
		})
	}
	return Explain(run.Stop)
}

// Status is where a stop with this code leaves a worker's run that has no card.
func (c Code) Status() domain.RunStatus { return stopTable[c].status }

// Codes lists the reason codes that this build knows, sorted.
func Codes() []Code { return slices.Sorted(maps.Keys(stopTable)) }
