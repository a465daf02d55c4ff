package client

import (
	"cmp"
	"context"
	"errors"
	"iter"
)

// LogBatchInput is some of a program's output. Even an empty batch shows that the run is not silent.
type LogBatchInput struct {
	// Text is at most 256 KiB of whole lines. Only the last batch may end within a line.
	Text string `json:"text"`
	// After is how many lines the program printed before these, since the run was claimed. It makes the batch
	// safe to send again, and lines that it skips are marked as left out. Nil adds the text at the end.
	After *int64 `json:"after,omitzero"`
	// Last says that no more will come. A result's batch is always the last.
	Last bool `json:"last,omitzero"`
}

// RunLogAppendInput is output for a run's log.
type RunLogAppendInput struct {
	RunID string        `json:"runId"`
	Log   LogBatchInput `json:"log"`
}

// AppendLog adds to a run's log, even if the run has stopped. It takes the run's credential.
func (c *Client) AppendLog(ctx context.Context, input RunLogAppendInput) (Pulse, error) {
	reply, err := runLogAppend(ctx, c.api, input)
	return reply.RunLogAppend.Run, err
}

// RunLog returns what a run has printed, without its first lines. To read on, pass the answer's Next.
func (c *Client) RunLog(ctx context.Context, runID string, after int64) (RunLog, error) {
	reply, err := getRunLog(ctx, c.api, runID, after)
	run, err := found(reply.Run, err, "run", runID)
	return run.Log, err
}

// LogOptions picks where to follow a log from. Its zero value follows from the start.
type LogOptions struct {
	// After is the Next of an earlier part.
	After int64
	// OnDisconnect is told why a connection was lost, before the next is tried.
	OnDisconnect func(error)
}

// FollowLog yields a run's log as it grows, until the part that has Ended. A connection that is lost
// is made again, and nothing is missed or repeated. It fails as [Client.Watch] does.
func (c *Client) FollowLog(ctx context.Context, runID string, options LogOptions) iter.Seq2[RunLog, error] {
	return func(yield func(RunLog, error) bool) {
		after := options.After
		err := c.api.stayConnected(ctx, options.OnDisconnect, func(conn *socket) error {
			request := map[string]any{"query": runLogFeed_Operation, "variables": map[string]any{"runId": runID, "after": after}}
			if err := conn.send("log", "subscribe", request); err != nil {
				return err
			}
			for {
				part, _, err := nextEvent[RunLog](conn)
				if err != nil {
					return err
				}
				if after = part.Next; !yield(part, nil) || part.Ended {
					return errLoopEnded
				}
			}
		})
		if !errors.Is(err, errLoopEnded) {
			yield(RunLog{}, cmp.Or(ctx.Err(), err))
		}
	}
}
