package worker

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/base/domain"
)

// maxResendDelay keeps a finished run from waiting a whole heartbeat for a restarted server.
const maxResendDelay = 500 * time.Millisecond

// report delivers a result, holding it through an outage or a pause.
func (j *job) report(working context.Context, result Result) (client.Reported, error) {
	ctx, cancel := withGrace(working)
	defer cancel()

	var mayHaveLanded, replaced bool
	for {
		var run client.Reported
		err := j.withLog(ctx, func(batch *client.LogBatchInput) (err error) {
			run, err = j.send(ctx, result, batch)
			return err
		})
		switch code := client.CodeOf(err); {
		case err == nil:
			return run, nil
		case unanswered(err):
			mayHaveLanded = true
		case code == client.CodeRunNotActive || code == client.CodeUnauthenticated:
			// A pause or a recovery answers so too. A heartbeat tells them from the run's end.
		case !replaced:
			result, replaced = Result{Code: domain.CodeInvalidOutput, Message: "the server refused the program's result: " + err.Error()}, true
			continue
		default:
			return run, fmt.Errorf("could not be reported: %w", err)
		}

		switch state := j.awaitResume(ctx, working); {
		case state == leaseLost && mayHaveLanded:
			return run, errors.New("has moved on since its result was first sent")
		case state == leaseLost:
			return run, errors.New("is no longer this worker's; its result was discarded")
		case state == leasePaused:
			return run, errors.New("is left paused; it returns to its queue once it is recovered")
		}
		if !j.awaitResend(ctx) {
			return run, fmt.Errorf("could not be reported before shutdown, so its lease will lapse: %w", err)
		}
	}
}

// withGrace returns a context that ends reportGrace after the worker begins to shut down.
func withGrace(working context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(working))
	stop := context.AfterFunc(working, func() { time.AfterFunc(reportGrace, cancel) })
	return ctx, func() { stop(); cancel() }
}

// awaitResend reports false if ctx ends before a request may be sent again.
func (j *job) awaitResend(ctx context.Context) bool {
	return domain.Sleep(ctx, min(j.heartbeatInterval(), maxResendDelay)) == nil
}

// awaitResume heartbeats for as long as the run is paused and the worker is working.
func (j *job) awaitResume(ctx, working context.Context) leaseState {
	for {
		if state := j.renew(ctx, Parked); state != leasePaused || domain.Sleep(working, j.heartbeatInterval()) != nil {
			return state
		}
	}
}

func (j *job) send(ctx context.Context, result Result, log *client.LogBatchInput) (client.Reported, error) {
	if result.Code != "" {
		return j.asRun().ReportFailure(ctx, client.RunFailInput{
			RunID: j.run.ID, Code: result.Code, Message: result.Message, RetryAfter: result.RetryAfter, Usage: result.Usage.input(), Log: log,
		})
	}
	return j.asRun().ReportResult(ctx, client.RunCompleteInput{
		RunID: j.run.ID, Artifacts: result.Artifacts, Route: result.Route, Commits: j.commits(), Usage: result.Usage.input(), Log: log,
	})
}
