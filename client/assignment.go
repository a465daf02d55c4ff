package client

import "context"

// Assignment is a claimed run, with what a worker must know before it starts on it.
type Assignment struct {
	Lease
	// HasDependencies is set if [Client.Dependencies] would list any.
	HasDependencies bool
}

// AwaitAssignment is [Client.AwaitRun] for a worker that reads its run's dependencies. It saves asking for them where there are none.
func (c *Client) AwaitAssignment(ctx context.Context, options AwaitOptions) (Assignment, error) {
	var hasDependencies bool
	lease, err := awaitClaim(ctx, options, func(ctx context.Context, input RunClaimInput) (Lease, error) {
		reply, err := claimAssignment(ctx, c.api, input)
		claim := reply.RunClaim
		hasDependencies = claim.Outline != nil && claim.Outline.Card != nil && len(claim.Outline.Card.Dependencies) > 0
		return Lease{Run: claim.Run, Credential: claim.Credential}, err
	})
	return Assignment{Lease: lease, HasDependencies: hasDependencies}, err
}

// Reported is how a run stands after its worker's report.
type Reported struct {
	Status      RunStatus
	FailureCode string
	// StopMessage says why the run has stopped, if it has.
	StopMessage string
}

// ReportResult is [Client.CompleteRun] with a short answer, in place of the whole run and its card.
func (c *Client) ReportResult(ctx context.Context, input RunCompleteInput) (Reported, error) {
	reply, err := reportResult(ctx, c.api, input)
	return reportedOf(reply.RunComplete.Run), err
}

// ReportFailure is [Client.FailRun] with a short answer, in place of the whole run and its card.
func (c *Client) ReportFailure(ctx context.Context, input RunFailInput) (Reported, error) {
	reply, err := reportFailure(ctx, c.api, input)
	return reportedOf(reply.RunFail.Run), err
}

func reportedOf(run reported) Reported {
	answer := Reported{Status: run.Status, FailureCode: run.FailureCode}
	if run.StopContext != nil {
		answer.StopMessage = run.StopContext.Message
	}
	return answer
}
