package graph

import (
	"context"
	"slices"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/graph/model"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/engine/factory"
	"github.com/andon/andon/internal/engine/work"
)

func (r factoryResolver) Queues(ctx context.Context, f *factory.Current) ([]*work.Queue, error) {
	return r.Work.Queues(ctx, f)
}

func (r mutationResolver) QueueResume(ctx context.Context, input model.QueueResumeInput) (*model.QueuePayload, error) {
	current, err := loadersOf(ctx).factories.loadAfter(ctx, input.Factory, r.Work.ResumeQueue(ctx, input.Factory, input.Queue))
	if err != nil {
		return nil, err
	}
	queues, err := r.Work.Queues(ctx, current)
	if i := slices.IndexFunc(queues, func(queue *work.Queue) bool { return queue.Name == input.Queue }); i >= 0 {
		return &model.QueuePayload{Queue: queues[i]}, err
	}
	return &model.QueuePayload{Queue: &work.Queue{Name: input.Queue}}, err // A version has just removed it.
}

func (inboxEntryResolver) Hold(ctx context.Context, entry *ent.InboxEntry) (*domain.Hold, error) {
	if entry.Kind != domain.InboxHeldQueue {
		return nil, nil
	}
	current, err := loadersOf(ctx).factories.load(ctx, entry.Factory)
	if err != nil {
		return nil, err
	}
	return current.Holds.Open(entry.SubjectID), nil
}

func (queueHoldResolver) Probe(ctx context.Context, hold *domain.Hold) (*ent.Run, error) {
	return loadersOf(ctx).runs.load(ctx, hold.ProbeID)
}
