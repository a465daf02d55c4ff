package server

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"

	entrun "github.com/andon/andon/ent/run"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/engine/access"
	"github.com/andon/andon/internal/engine/gate"
	"github.com/andon/andon/internal/engine/runs"
	"github.com/andon/andon/internal/engine/work"
	"github.com/andon/andon/internal/spec/policy"
	"github.com/andon/andon/internal/storage/allowance"
)

const (
	// receiptTool is the one tool that takes a run credential which has been replaced.
	receiptTool = "receipt"
	// maxToolWaitSeconds is within the minute that hosts allow before a reply's first byte.
	maxToolWaitSeconds = 50

	mcpInstructions = `Andon supervises your work. Before each action, propose it. Carry it out only with a claimed permit, ` +
		`at once and exactly as proposed, and then send its receipt. If the verdict is STOPPED, wait for a person; ` +
		`then attach for a new credential, read the messages, and propose an approved action again.`
)

func (s *Server) mcpTools() []mcpTool {
	return []mcpTool{
		newTool(s, "start", access.Claim, "Start a run under a policy, and get the credential that acts in it.", s.startTool),
		newTool(s, "attach", access.Claim, "Get a new credential for your run, and what people have told it. "+
			"The old credential stops working. There is none while the run is paused.", s.attachTool),
		newTool(s, "catalog", access.Act, "List the actions that you may propose. The name * stands for all others.", s.catalogTool),
		newTool(s, "propose", access.Act, "Ask leave for one action. PERMITTED comes with a permit. After REJECTED, try something else. "+
			"After STOPPED, wait.", s.proposeTool),
		newTool(s, "claim", access.Act, "Use a permit, showing its action again. Then carry the action out at once.", s.claimPermitTool),
		newTool(s, receiptTool, access.Act, "Say what came of an action whose permit you claimed.", s.receiptTool),
		newTool(s, "ask", access.Act, "Pause the run to ask a person. No answer widens what you may do.", s.askTool),
		newTool(s, "wait", access.Act, "Wait for the run's pause to end, and read what people have told it. Call it again while the run is PAUSED, "+
			"unless its recoveryAction is NEW_TASK. Once it is RUNNING again you need a new credential.", s.waitTool),
		newTool(s, "complete", access.Act, "End the run as a success.", s.completeTool),
		newTool(s, "fail", access.Act, "End the run as a failure, if you cannot finish it.", s.failTool),
	}
}

type repeatable struct {
	IdempotencyKey string `json:"idempotencyKey,omitzero" jsonschema:"Any unique text. The same call with the same key gets the first answer again."`
}

type startInput struct {
	asWorker
	Factory   string `json:"factory"`
	Policy    string `json:"policy"`
	Task      string `json:"task" jsonschema:"What the run is to do, for people to read."`
	Workspace string `json:"workspace,omitzero" jsonschema:"The folder that you work in."`
	repeatable
}

func (s *Server) startTool(ctx context.Context, in startInput) (*leaseReply, error) {
	body := gate.StartRequest{Factory: in.Factory, Policy: in.Policy, Task: in.Task, Workspace: in.Workspace}
	return s.startRun(ctx, request[gate.StartRequest]{idempotencyKey: in.IdempotencyKey, body: body})
}

type attachInput struct {
	asWorker
	RunID       string `json:"runId"`
	WaitSeconds int    `json:"waitSeconds,omitzero" jsonschema:"How long to wait for a pause to end, up to 50."`
}

func (s *Server) attachTool(ctx context.Context, in attachInput) (*leaseReply, error) {
	body := runs.AttachRequest{WaitSeconds: min(in.WaitSeconds, maxToolWaitSeconds)}
	return s.attach(ctx, request[runs.AttachRequest]{id: in.RunID, body: body})
}

type catalogReply struct {
	Actions []listingView `json:"actions"`
}

type listingView struct {
	Name      string          `json:"name"`
	Effect    policy.Effect   `json:"effect"`
	Arguments json.RawMessage `json:"arguments"`
}

func (s *Server) catalogTool(ctx context.Context, _ inRun) (reply catalogReply, err error) {
	listings, err := metered(ctx, s, allowance.Queries, func(ctx context.Context) ([]gate.Listing, error) {
		run, err := s.engine.Store.Read.Run.Get(ctx, access.From(ctx).RunID)
		if err != nil {
			return nil, err
		}
		return s.engine.Gate.Catalog(ctx, run)
	})
	reply.Actions = make([]listingView, len(listings))
	for i, listing := range listings {
		reply.Actions[i] = listingView{listing.Name, listing.Effect, listing.Schema()}
	}
	return reply, err
}

type actionInput struct {
	Action    string          `json:"action" jsonschema:"The action's name in the catalog."`
	Arguments json.RawMessage `json:"arguments,omitzero"`
}

type proposeInput struct {
	actionInput
	Rationale   string            `json:"rationale,omitzero" jsonschema:"Why, for people to read."`
	Observation *runs.Observation `json:"observation,omitzero" jsonschema:"What you saw. It voids the permits that you have not claimed."`
	Claim       bool              `json:"claim,omitzero" jsonschema:"Claim the permit in the same step."`
	repeatable
	inRun
}

func (s *Server) proposeTool(ctx context.Context, in proposeInput) (*attemptReply, error) {
	proposal := &gate.Proposal{Action: gate.Action(in.actionInput), Rationale: in.Rationale}
	body := gate.Attempt{Proposal: proposal, Observation: in.Observation, Claim: in.Claim}
	return s.attempt(ctx, request[gate.Attempt]{idempotencyKey: in.IdempotencyKey, body: body})
}

type claimPermitInput struct {
	PermitID string `json:"permitId"`
	actionInput
	repeatable
	inRun
}

func (s *Server) claimPermitTool(ctx context.Context, in claimPermitInput) (permitReply, error) {
	return s.claimPermit(ctx, request[gate.Action]{id: in.PermitID, idempotencyKey: in.IdempotencyKey, body: gate.Action(in.actionInput)})
}

type receiptInput struct {
	PermitID string               `json:"permitId"`
	Status   domain.ReceiptStatus `json:"status" jsonschema:"SUCCEEDED; FAILED if it definitely did not happen; or UNKNOWN, as after a time-out."`
	Result   json.RawMessage      `json:"result,omitzero"`
	Failure  string               `json:"failure,omitzero" jsonschema:"The error, if the action happened and went wrong, as a command does that exits with 1."`
	inRun
}

func (s *Server) receiptTool(ctx context.Context, in receiptInput) (permitReply, error) {
	return s.receipt(ctx, request[gate.Receipt]{id: in.PermitID, body: gate.Receipt{Status: in.Status, Result: in.Result, Failure: in.Failure}})
}

type askInput struct {
	Message string `json:"message"`
	Kind    string `json:"kind,omitzero" jsonschema:"CLARIFICATION, the default, for a question; AUTHORIZATION_REQUEST for consent; or REFUSAL to decline the task."`
	repeatable
	inRun
}

func (s *Server) askTool(ctx context.Context, in askInput) (*attemptReply, error) {
	var body gate.Attempt
	switch words := (&gate.Words{Message: in.Message}); domain.AttemptOutcome(strings.ToUpper(in.Kind)) {
	case "", domain.OutcomeClarification:
		body.Clarification = words
	case domain.OutcomeAuthorizationRequest:
		body.AuthorizationRequest = words
	case domain.OutcomeRefusal:
		body.Refusal = words
	default:
		return nil, fault.New(fault.InvalidInput, "kind must be CLARIFICATION, AUTHORIZATION_REQUEST or REFUSAL")
	}
	return s.attempt(ctx, request[gate.Attempt]{idempotencyKey: in.IdempotencyKey, body: body})
}

type waitInput struct {
	WaitSeconds int `json:"waitSeconds,omitzero" jsonschema:"How long to wait. 50 is the default and the most."`
	inRun
}

// waitTool gives no credential: that takes the worker's token.
func (s *Server) waitTool(ctx context.Context, in waitInput) (*leaseReply, error) {
	wait, err := runs.Wait(min(cmp.Or(in.WaitSeconds, maxToolWaitSeconds), maxToolWaitSeconds))
	if err != nil {
		return nil, err
	}
	runID := access.From(ctx).RunID
	err = s.engine.Waiters.Await(ctx, runID, wait, func() (bool, error) {
		paused, err := s.engine.Store.Read.Run.Query().Where(entrun.ID(runID), entrun.StatusEQ(domain.RunPaused)).Exist(ctx)
		return !paused, err
	})
	if err != nil {
		return nil, err
	}
	return metered(ctx, s, allowance.Queries, func(ctx context.Context) (*leaseReply, error) {
		run, err := s.engine.Store.Read.Run.Get(ctx, runID)
		return s.replyWithLease(ctx, runs.Lease{Run: run}, err)
	})
}

type completeInput struct {
	Artifacts json.RawMessage `json:"artifacts,omitzero" jsonschema:"What the run produced, by name."`
	Route     string          `json:"route,omitzero" jsonschema:"One of the station's routes, if the run works on a card."`
	inRun
}

func (s *Server) completeTool(ctx context.Context, in completeInput) (*runReply, error) {
	return s.complete(ctx, request[completeBody]{id: access.From(ctx).RunID, body: completeBody{Result: work.Result{Artifacts: in.Artifacts, Route: in.Route}}})
}

type failInput struct {
	Code    string `json:"code" jsonschema:"What went wrong, such as RUNTIME_ERROR."`
	Message string `json:"message,omitzero" jsonschema:"The details, for people to read."`
	inRun
}

func (s *Server) failTool(ctx context.Context, in failInput) (*runReply, error) {
	return s.fail(ctx, request[failBody]{id: access.From(ctx).RunID, body: failBody{Code: in.Code, Message: in.Message}})
}
