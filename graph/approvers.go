package graph

import (
	"context"

	"github.com/andon/andon/ent"
	entuser "github.com/andon/andon/ent/user"
	"github.com/andon/andon/internal/engine/access"
	"github.com/andon/andon/recovery"
)

func (runResolver) Approvers(ctx context.Context, run *ent.Run) (*recovery.Approvers, error) {
	if run.ApprovalRequest == nil || !access.From(ctx).Can(access.Read) {
		return nil, nil
	}
	users, err := loadersOf(ctx).people.load(ctx, everyone)
	return recovery.ApproversOf(access.From(ctx), run, users), err
}

// everyone is the one key of the loader of people.
const everyone = "everyone"

func fetchPeople(db *ent.Client) func(context.Context, ...string) (map[string][]*ent.User, error) {
	return func(ctx context.Context, _ ...string) (map[string][]*ent.User, error) {
		users, err := db.User.Query().Where(entuser.RemovedAtIsNil()).Order(ent.Asc(entuser.FieldName)).All(ctx)
		return map[string][]*ent.User{everyone: users}, err
	}
}
