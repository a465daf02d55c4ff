package graph

import (
	"context"
	"time"

	"github.com/99designs/gqlgen/graphql"

	"github.com/andon/andon/ent"
	entrun "github.com/andon/andon/ent/run"
	"github.com/andon/andon/graph/model"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/engine/runlog"
	"github.com/andon/andon/internal/engine/work"
)

// logPollEvery is how long a lost wake-up can delay a follower of a log.
const logPollEvery = time.Second

func (r runResolver) Log(ctx context.Context, run *ent.Run, after int64) (*runlog.Part, error) {
	part, err := runlog.Read(ctx, r.Store, run, after)
	return &part, err
}

func (runResolver) SilenceSeconds(_ context.Context, run *ent.Run) (*float64, error) {
	return orNull(run.Silence.Seconds()), nil
}

func (inboxEntryResolver) Failure(ctx context.Context, entry *ent.InboxEntry) (*domain.Failure, error) {
	card, err := loadersOf(ctx).cards.load(ctx, entry.CardID)
	if card == nil || card.Cause == nil || entry.DecisionID == "" || entry.SettledAt != nil {
		return nil, err
	}
	return &card.Cause.Failure, nil
}

func (r mutationResolver) RunLogAppend(ctx context.Context, input work.LogRequest) (*model.RunPayload, error) {
	return runPayload(r.Work.AppendLog(ctx, input))
}

// RunLogFeed is run in two ways, as [subscribe] is: once to begin, and then for each part.
func (r subscriptionResolver) RunLogFeed(ctx context.Context, runID string, after int64) (<-chan *runlog.Part, error) {
	parts := make(chan *runlog.Part, 1)
	defer close(parts)
	if f, rendering := ctx.Value(logFollowerKey{}).(*logFollower); rendering {
		part, err := runlog.Read(ctx, r.Store, f.run, f.read.Next)
		if err == nil {
			f.read = runlog.Part{Next: part.Next, Ended: part.Ended}
			parts <- &part
		}
		return parts, err
	}

	run, err := visible(ctx, &loadersOf(r.withLoaders(ctx)).runs, runID)
	switch {
	case err != nil:
		return nil, err
	case run == nil:
		return nil, fault.Missing("run", runID)
	}
	if err := runlog.CheckPlace(after); err != nil {
		return nil, err
	}
	begun, _ := ctx.Value(followerKey{}).(*follower)
	begun.log = &logFollower{resolver: r.resolver, execute: begun.execute, run: &ent.Run{ID: runID}, read: runlog.Part{Next: after}}
	return parts, nil
}

// logFollower drives one subscription to a log. Each has a run and a place of its own, so they share nothing.
type logFollower struct {
	*resolver
	execute graphql.OperationHandler
	run     *ent.Run
	// read is the last part, without its text.
	read runlog.Part
	// sent, if set, gives back the room for that part.
	sent func()
}

type logFollowerKey struct{}

// respond waits for the next part, and returns nil after the last.
func (f *logFollower) respond(ctx context.Context) (response *graphql.Response) {
	if f.sent != nil {
		f.sent()
	}
	if f.read.Ended {
		return nil
	}
	if err := f.awaitNews(ctx); err != nil {
		return failed(f.Public(ctx, err))
	}
	rendering, meter := f.allowance.BeginEvent(context.WithValue(ctx, logFollowerKey{}, f))
	defer func() { f.sent = meter.Finish(ctx, sizeOf(response)) }()
	return withinAllowance(f.execute(rendering)(rendering), meter)
}

func (f *logFollower) awaitNews(ctx context.Context) error {
	woken, stop := f.Waiters.Listen(runlog.WakeKey(f.run.ID))
	defer stop()
	for {
		run, err := f.Store.Read.Run.Query().Where(entrun.ID(f.run.ID)).Select(runlog.RunColumns...).Only(ctx)
		if err != nil {
			return err
		}
		if f.run = run; runlog.Lines(run) > f.read.Next || runlog.Ended(run, f.Store.Now()) {
			return nil
		}
		select {
		case <-woken:
		case <-time.After(logPollEvery):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
