package store

import (
	"context"
	"database/sql"
	"errors"
)

// lookups is the connection of [Store.Lookup]. Queries that arrive while others are under way are sent together, as in a batch.
type lookups struct {
	store *Store
	queue queue
}

func (*lookups) ExecContext(context.Context, string, ...any) (sql.Result, error) {
	return nil, errors.ErrUnsupported
}

func (l *lookups) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	asked := newRead(query, args)
	if asked == nil {
		return l.store.Read.QueryContext(ctx, query, args...)
	}
	own := &member{read: asked, alone: true}
	if members, release := l.queue.join(own); len(members) == 1 {
		defer release()
	} else if members != nil {
		err := serveReads(context.WithoutCancel(ctx), l.store.Read, members)
		for _, m := range members {
			m.alone = err != nil
		}
		release()
	}
	if own.alone {
		return l.store.Read.QueryContext(ctx, query, args...)
	}
	return l.store.replayer.QueryContext(context.WithoutCancel(ctx), "", asked)
}
