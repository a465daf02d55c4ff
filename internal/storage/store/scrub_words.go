package store

import (
	"context"
	"fmt"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/internal/storage/search"
)

// mergeWordIndexes has each full-text index write its pages anew, a stride to a transaction. FTS5 takes an
// erased word out of its page, but keeps the start of it, or all, if that is what the page is filed under.
func (s *Store) mergeWordIndexes(ctx context.Context) error {
	for _, table := range ent.Tables {
		name := search.IndexPrefix + table.Name
		var exists bool
		if err := s.backend.reader.QueryRowContext(ctx, "SELECT count(*) FROM sqlite_schema WHERE name = ?", name).Scan(&exists); err != nil {
			return err
		}
		// A negative stride begins a merge of all segments, and a positive one goes on with it whatever is added meanwhile.
		for stride, more := -scrubStride, exists; more; stride = scrubStride {
			err := s.Update(ctx, func(ctx context.Context, tx *Tx) (err error) {
				more, err = mergeSome(ctx, tx, name, stride)
				return err
			})
			if err != nil {
				return fmt.Errorf("merge %s: %w", name, err)
			}
		}
	}
	return nil
}

// mergeSome reports whether there was anything to merge, which FTS5 shows by changing two rows or more.
func mergeSome(ctx context.Context, tx *Tx, index string, stride int) (bool, error) {
	var before, after int64
	if err := tx.sql.QueryRowContext(ctx, "SELECT total_changes()").Scan(&before); err != nil {
		return false, err
	}
	if _, err := tx.sql.ExecContext(ctx, fmt.Sprintf("INSERT INTO %[1]s (%[1]s, rank) VALUES ('merge', %d)", index, stride)); err != nil {
		return false, err
	}
	err := tx.sql.QueryRowContext(ctx, "SELECT total_changes()").Scan(&after)
	return after-before >= 2, err
}
