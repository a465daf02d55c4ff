package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/rivertype"
)

// Job is slow work on one subject. It may run twice or be lost with its process, so its
// subject has a deadline after which it is enqueued again.
type Job struct {
	Name    string `json:"name"`
	Subject string `json:"subject"`
	// Slow jobs wait for a model. They have workers of their own, so that they hold up no others.
	Slow bool `json:"-"`
	// Outbound jobs wait for a receiver of notifications, and have workers of their own too.
	Outbound bool `json:"-"`
}

// Kind implements river.JobArgs.
func (Job) Kind() string { return "andon" }

func (j Job) queue() string {
	switch {
	case j.Slow:
		return slowQueue
	case j.Outbound:
		return outboundQueue
	}
	return river.QueueDefault
}

// Handler does one job.
type Handler func(ctx context.Context, subject string) error

// Handle names the function that does the jobs of one name. Call it before any job runs.
func (s *Store) Handle(name string, handler Handler) { s.jobs.handlers[name] = handler }

// RunJobs works jobs until ctx ends, and then waits for those under way. It waits for a database that is down.
func (s *Store) RunJobs(ctx context.Context) {
	s.jobs.running.Store(&ctx)
	for {
		err := s.jobs.river.Start(ctx)
		if err == nil {
			<-s.jobs.river.Stopped()
			return
		}
		if ctx.Err() == nil {
			s.jobs.logger.ErrorContext(ctx, "cannot start jobs yet", "error", err)
		}
		select {
		case <-time.After(jobStartRetry):
		case <-ctx.Done():
			return
		}
	}
}

// DrainJobs runs manual jobs, and the jobs that they add, until none is left.
func (s *Store) DrainJobs(ctx context.Context) error {
	for {
		job, ok := s.jobs.next()
		if !ok {
			return nil
		}
		if err := s.jobs.do(ctx, job); err != nil {
			return err
		}
	}
}

// DoJob runs the next manual job, if there is one.
func (s *Store) DoJob(ctx context.Context) error {
	if job, ok := s.jobs.next(); ok {
		return s.jobs.do(ctx, job)
	}
	return nil
}

const (
	outboundQueue         = "outbound"
	slowQueue             = "slow"
	maxJobsAtOnce         = 16
	maxSlowJobsAtOnce     = 64
	maxOutboundJobsAtOnce = 1024 // more than are ever enqueued, so that none waits for another
	jobCooldown           = time.Millisecond
	jobStartRetry         = time.Second
	jobStopGrace          = 5 * time.Second

	postgresJobPoll = time.Second
	// sqliteJobPoll can be slow: the one server hears of its own jobs, and only a command on its machine adds others.
	sqliteJobPoll = 5 * time.Second
)

type riverDriver = riverdriver.Driver[*sql.Tx]

// riverClient hides River's generic client, whose code each package that could reach it would compile again.
type riverClient interface {
	Start(ctx context.Context) error
	Stopped() <-chan struct{}
	InsertManyTx(ctx context.Context, tx *sql.Tx, params []river.InsertManyParams) ([]*rivertype.JobInsertResult, error)
}

type jobs struct {
	handlers map[string]Handler
	river    riverClient // nil for manual jobs
	own      ownJobs     // nil unless River cannot listen to the database
	logger   *slog.Logger
	// running ends when River is asked to stop.
	running atomic.Pointer[context.Context]

	mu     sync.Mutex
	manual []Job
}

// newJobs has River poll at an interval, for the jobs that it has not heard of.
func newJobs(driver riverDriver, pollEvery time.Duration, config Config) (*jobs, error) {
	j := &jobs{handlers: map[string]Handler{}, logger: config.Logger}
	if config.ManualJobs {
		return j, nil
	}
	workers := river.NewWorkers()
	river.AddWorker(workers, river.WorkFunc(j.work))
	var err error
	j.river, err = river.NewClient(driver, &river.Config{
		Queues: map[string]river.QueueConfig{
			river.QueueDefault: {MaxWorkers: maxJobsAtOnce},
			slowQueue:          {MaxWorkers: maxSlowJobsAtOnce},
			outboundQueue:      {MaxWorkers: maxOutboundJobsAtOnce},
		},
		Workers:           workers,
		FetchCooldown:     jobCooldown,
		FetchPollInterval: pollEvery,
		JobTimeout:        -1, // A job's own lease bounds it.
		MaxAttempts:       1,  // Its subject's deadline retries it.
		SoftStopTimeout:   jobStopGrace,
		Logger:            warningsOnly(config.Logger, j.stopping),
	})
	return j, err
}

func (j *jobs) stopping() bool {
	ctx := j.running.Load()
	return ctx != nil && (*ctx).Err() != nil
}

func (j *jobs) work(ctx context.Context, job *river.Job[Job]) error {
	err := j.do(ctx, job.Args)
	if err == nil {
		return nil
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	j.logger.ErrorContext(ctx, "job failed", "error", err)
	return errJobFailed
}

// errJobFailed is all that River keeps of a failure in its own table, which erasure does not reach. The cause could quote a text.
var errJobFailed = errors.New("the server's log has the cause")

func (j *jobs) do(ctx context.Context, job Job) error {
	handler, ok := j.handlers[job.Name]
	if !ok {
		return fmt.Errorf("no handler for the job %q", job.Name)
	}
	if err := handler(ctx, job.Subject); err != nil {
		return fmt.Errorf("%s %s: %w", job.Name, job.Subject, err)
	}
	return nil
}

func (j *jobs) insert(ctx context.Context, tx *sql.Tx, added []Job) error {
	if j.river == nil || len(added) == 0 {
		return nil
	}
	params := make([]river.InsertManyParams, len(added))
	for i, job := range added {
		params[i] = river.InsertManyParams{Args: job, InsertOpts: &river.InsertOpts{Queue: job.queue()}}
	}
	_, err := j.river.InsertManyTx(ctx, tx, params)
	return err
}

func (j *jobs) committed(added []Job) {
	if j.river == nil {
		j.mu.Lock()
		defer j.mu.Unlock()
		j.manual = append(j.manual, added...)
	}
	// Each queue is announced once, or a burst for one could crowd out the news of another.
	var announced []string
	for _, job := range added {
		if queue := job.queue(); !slices.Contains(announced, queue) {
			announced = append(announced, queue)
			j.own.announce(queue)
		}
	}
}

func (j *jobs) next() (Job, bool) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if len(j.manual) == 0 {
		return Job{}, false
	}
	job := j.manual[0]
	j.manual = j.manual[1:]
	return job, true
}

// warningsOnly keeps River's routine chatter out of the log, and with it the errors that River
// makes for itself by closing its own connections as it stops.
func warningsOnly(logger *slog.Logger, stopping func() bool) *slog.Logger {
	return slog.New(warningHandler{logger.Handler(), stopping})
}

type warningHandler struct {
	slog.Handler
	stopping func() bool
}

func (h warningHandler) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn && !h.stopping() && h.Handler.Enabled(ctx, level)
}
