package store

import (
	"context"
	"fmt"
	"time"

	"github.com/riverqueue/river/riverdriver"
)

// newJobsWithoutListening is for a pooler of transactions, through which LISTEN hears nothing, and for
// SQLite, where River would listen by sending a query every 50 ms.
// A replica tells itself of the jobs that it has added, and River finds the others' by polling.
func newJobsWithoutListening(driver riverDriver, pollEvery time.Duration, config Config) (*jobs, error) {
	own := make(ownJobs, ownJobsBacklog)
	j, err := newJobs(unlisteningDriver{driver, own}, pollEvery, config)
	if err == nil {
		j.own = own
	}
	return j, err
}

const ownJobsBacklog = 64

type unlisteningDriver struct {
	riverDriver
	own ownJobs
}

func (d unlisteningDriver) GetListener(*riverdriver.GetListenenerParams) riverdriver.Listener {
	return d.own
}

// ownJobs is a listener that hears the names of the queues to which this replica has added a job.
type ownJobs chan string

// announce does nothing if the listener is nil or behind.
func (o ownJobs) announce(queue string) {
	select {
	case o <- queue:
	default:
	}
}

func (o ownJobs) WaitForNotification(ctx context.Context) (*riverdriver.Notification, error) {
	select {
	case queue := <-o:
		return &riverdriver.Notification{Topic: "river_insert", Payload: fmt.Sprintf(`{"queue": %q}`, queue)}, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (ownJobs) Connect(context.Context) error          { return nil }
func (ownJobs) Close(context.Context) error            { return nil }
func (ownJobs) Listen(context.Context, string) error   { return nil }
func (ownJobs) Unlisten(context.Context, string) error { return nil }
func (ownJobs) Ping(context.Context) error             { return nil }
func (ownJobs) Schema() string                         { return "" }
func (ownJobs) SetAfterConnectExec(string)             {}
