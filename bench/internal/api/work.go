package api

import (
	"context"
	"fmt"
	"strings"
)

// Lease is a run, and the credential to act in it.
type Lease struct {
	Run        struct{ ID string }
	Credential string
}

// Apply applies a factory's definition.
func (c *Conn) Apply(ctx context.Context, owner, definition string) error {
	_, err := Ask[struct{}](ctx, c, owner, `mutation($text: String!) { it: factoryApply(input: {definition: $text}) { factory { id } } }`,
		fmt.Sprintf(`{"text":%q}`, definition))
	return err
}

// NewToken returns the secret of a new token with a role such as WORKER.
func (c *Conn) NewToken(ctx context.Context, owner, role string) (string, error) {
	made, err := Ask[struct{ Secret string }](ctx, c, owner,
		`mutation($role: TokenRole!) { it: tokenCreate(input: {name: "bench", role: $role}) { secret } }`, fmt.Sprintf(`{"role":%q}`, role))
	return made.Secret, err
}

// Order orders some like items, and returns the order's ID. The input is a JSON object.
func (c *Conn) Order(ctx context.Context, owner, factory, intake string, items int, input string) (string, error) {
	list := make([]string, items)
	for i := range list {
		list[i] = fmt.Sprintf(`{"key":"k%d","title":"Item %[1]d","intake":%q,"input":%s}`, i, intake, input)
	}
	made, err := Ask[struct{ WorkOrder struct{ ID string } }](ctx, c, owner,
		`mutation($input: WorkOrderCreateInput!) { it: workOrderCreate(input: $input) { workOrder { id } } }`,
		fmt.Sprintf(`{"input":{"factory":%q,"goal":"Do the items","budget":{"runs":1000000},"items":[%s]}}`, factory, strings.Join(list, ",")))
	return made.WorkOrder.ID, err
}

// Claim takes a run, with its card's input. The lease is empty if no work came in time.
func (c *Conn) Claim(ctx context.Context, worker, factory, queue string, waitSeconds int) (Lease, error) {
	return Ask[Lease](ctx, c, worker,
		`mutation($input: RunClaimInput!) { it: runClaim(input: $input) { credential run { id card { id input } } } }`,
		fmt.Sprintf(`{"input":{"factory":%q,"queue":%q,"waitSeconds":%d}}`, factory, queue, waitSeconds))
}

// Complete finishes a run. The artifacts are a JSON object.
func (c *Conn) Complete(ctx context.Context, lease Lease, artifacts string) error {
	done, err := Ask[struct{ Run struct{ Status string } }](ctx, c, lease.Credential,
		`mutation($input: RunCompleteInput!) { it: runComplete(input: $input) { run { status } } }`,
		fmt.Sprintf(`{"input":{"runId":%q,"artifacts":%s}}`, lease.Run.ID, artifacts))
	if err == nil && done.Run.Status != "COMPLETED" {
		err = fmt.Errorf("completing %s left it %s", lease.Run.ID, done.Run.Status)
	}
	return err
}

// Count returns how many of a list match, as in Count("cards", "{status: [DONE]}").
func (c *Conn) Count(ctx context.Context, owner, list, filter string) (int, error) {
	page, err := Ask[struct{ TotalCount int }](ctx, c, owner, fmt.Sprintf(`{ it: %s(filter: %s) { totalCount } }`, list, filter), "{}")
	return page.TotalCount, err
}

// Attempts returns how many attempts a run has stored, and how many of its dispatches are unresolved.
func (c *Conn) Attempts(ctx context.Context, owner, runID string) (attempts, unresolved int, err error) {
	run, err := Ask[struct {
		Attempts             struct{ TotalCount int }
		UnresolvedDispatches []struct{}
	}](ctx, c, owner, `query($id: ID!) { it: run(id: $id) { attempts { totalCount } unresolvedDispatches { id } } }`, fmt.Sprintf(`{"id":%q}`, runID))
	return run.Attempts.TotalCount, len(run.UnresolvedDispatches), err
}

// Fail fails a run.
func (c *Conn) Fail(ctx context.Context, lease Lease, code string) error {
	_, err := Ask[struct{}](ctx, c, lease.Credential, `mutation($input: RunFailInput!) { it: runFail(input: $input) { run { id } } }`,
		fmt.Sprintf(`{"input":{"runId":%q,"code":%q}}`, lease.Run.ID, code))
	return err
}

// Retry answers a decision as a person.
func (c *Conn) Retry(ctx context.Context, owner, decisionID string) error {
	_, err := Ask[struct{}](ctx, c, owner, `mutation($id: ID!) { it: decisionResolve(input: {decisionId: $id, action: RETRY}) { decision { id } } }`,
		fmt.Sprintf(`{"id":%q}`, decisionID))
	return err
}

// Page is a page of any list.
type Page struct {
	Nodes []struct {
		ID       string
		Decision struct{ ID string }
	}
}
