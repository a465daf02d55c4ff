package sdk_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/andon/andon/client"
)

// work is the manual's worker in Go, whose client has the parts and leaves the loop to its user. Ending draining drains it.
func (s *goSession) work(draining context.Context, c command) error {
	for draining.Err() == nil {
		lease, err := s.api.AwaitRun(draining, client.AwaitOptions{Factory: c.Factory, Queue: c.Queue})
		if errors.Is(err, context.Canceled) {
			break
		} else if err != nil {
			return err
		}
		x := s.api.Executor(client.ExecutorConfig{RunID: lease.Run.ID, Credential: lease.Credential, ClaimNumber: lease.Run.ClaimNumber})
		leased, lose := context.WithCancel(context.WithoutCancel(draining))
		go func() {
			defer lose()
			keepLease(leased, x, time.Duration(c.HeartbeatMs)*time.Millisecond)
		}()
		report := s.handle(leased, x, lease.Run.Card.Title)
		for err := report(); err != nil && mayGoOn(leased, x, err); {
			err = report()
		}
		lose()
	}
	return nil
}

func keepLease(ctx context.Context, x *client.Executor, every time.Duration) {
	for range time.Tick(every) {
		if _, err := x.AsRun().Heartbeat(ctx, client.RunHeartbeatInput{RunID: x.RunID()}); err != nil && !mayGoOn(ctx, x, err) {
			return
		}
	}
}

// mayGoOn reports whether a request that failed is worth sending again, having got the run's current credential.
func mayGoOn(ctx context.Context, x *client.Executor, err error) bool {
	if code := client.CodeOf(err); code != client.CodeUnauthenticated && code != client.CodeRunNotActive && !client.Temporary(err) {
		return false
	}
	_, err = x.Wait(ctx)
	return err == nil
}

// handle does what the bank says, and returns the request that reports the result.
func (s *goSession) handle(ctx context.Context, x *client.Executor, title string) (report func() error) {
	var told struct {
		job
		Usage     *client.UsageInput `json:"usage"`
		Artifacts json.RawMessage    `json:"artifacts"`
	}
	body, err := s.askBank(ctx, "/job", fmt.Appendf(nil, `{"title": %q}`, title))
	if err == nil {
		err = json.Unmarshal(body, &told)
	}
	if err == nil && told.Call != nil {
		_, err = s.call(ctx, x, *told.Call)
	}
	if err == nil && told.Hold {
		_, err = s.askBank(ctx, "/hold", nil)
	}
	if err == nil && told.Throw != "" {
		err = errors.New(told.Throw)
	}
	if err != nil {
		told.Fail = map[string]string{"code": "RUNTIME_ERROR", "message": err.Error()}
	}
	log := &client.LogBatchInput{Text: told.Log}
	return func() (err error) {
		if told.Fail != nil {
			_, err = x.AsRun().FailRun(ctx, client.RunFailInput{RunID: x.RunID(), Code: told.Fail["code"], Message: told.Fail["message"], Usage: told.Usage, Log: log})
		} else {
			_, err = x.AsRun().CompleteRun(ctx, client.RunCompleteInput{RunID: x.RunID(), Artifacts: told.Artifacts, Usage: told.Usage, Log: log})
		}
		return err
	}
}
