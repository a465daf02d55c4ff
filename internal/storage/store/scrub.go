package store

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"time"

	"entgo.io/ent/dialect"
)

// SQLite keeps text that has been overwritten in five places, and a scrub empties them all:
//
//   - The cells and pages that it frees. With secure_delete, which is always on, it zeroes those itself.
//   - Those that a release without that setting freed. Such a database is rebuilt, once.
//   - The unused middle of a page, where it leaves old copies of the cells that it rearranges, even with
//     secure_delete. A VACUUM would remove those, but stops all writers for as long as it takes to copy the database.
//   - The marks on the pages of a full-text index.
//   - The write-ahead log.

const (
	// scrubOwed is set by each erasure, and scrubNext is the page that [Store.ScrubSome] has come to, or 0 between its rounds.
	scrubOwed SharedInt = "scrub_owed"
	scrubNext SharedInt = "scrub_next"

	// zeroingVersion is the user_version of a database in which all that was ever freed has been zeroed.
	zeroingVersion = 1
	// scrubStride is how many pages one transaction wipes, and scrubShare how many [Store.ScrubSome] reads: 1 MB and 64 MB.
	scrubStride = 256
	scrubShare  = 16384
	// maxScrubPages is where the first byte of an overflow page, part of the next one's number, could pass for a kind of page.
	maxScrubPages = 1 << 25

	// Emptying the log waits for its readers, and writers wait meanwhile. So it tries briefly, and often.
	checkpointWait  = 100 * time.Millisecond
	checkpointPause = 200 * time.Millisecond
	checkpointTries = 50
)

// ErrLogInUse means that SQLite's write-ahead log could not be emptied.
var ErrLogInUse = errors.New("a long read, such as a backup, keeps the write-ahead log from being emptied")

// IsSQLite tells the two databases apart.
func (s *Store) IsSQLite() bool { return s.backend.dialect == dialect.SQLite }

// Erasures counts the calls of [Tx.OweScrub], by which a replica knows that what it has in memory may hold erased text.
const Erasures SharedInt = "erasures"

// OweScrub notes that text has been erased, so that [Store.ScrubSome] removes it from the files if nothing else does.
func (tx *Tx) OweScrub(ctx context.Context) error {
	erasures, err := Erasures.Lock(ctx, tx)
	if err != nil {
		return err
	}
	if erasures.Reading++; !tx.store.IsSQLite() {
		return nil
	}
	owed, err := scrubOwed.Lock(ctx, tx)
	if err == nil {
		owed.Reading = 1
	}
	return err
}

// Scrub removes from SQLite's files all that is in no row any more. On PostgreSQL it does nothing.
// It reads the whole database while other work goes on. That work can renumber a page from ahead of
// the scrub to behind it, so a scrub that is owed stays so, and [Store.ScrubSome] goes over it all again.
func (s *Store) Scrub(ctx context.Context) error {
	if !s.IsSQLite() {
		return nil
	}
	_, err := s.scrub(ctx, 1, maxScrubPages)
	return err
}

// ScrubSome does the next part of a scrub that is owed. Only the first, which merges the full-text indexes, grows with the database.
func (s *Store) ScrubSome(ctx context.Context) error {
	if !s.IsSQLite() {
		return nil
	}
	owed, owedErr := scrubOwed.Read(ctx, s.Read)
	next, nextErr := scrubNext.Read(ctx, s.Read)
	if err := errors.Join(owedErr, nextErr); err != nil || owed+next == 0 {
		return err
	}
	if next == 0 { // What is erased from here on is owed another round.
		next = 1
		if err := s.setInts(ctx, map[SharedInt]int64{scrubOwed: 0, scrubNext: next}); err != nil {
			return err
		}
	}
	next, err := s.scrub(ctx, next, scrubShare)
	if err != nil {
		return err
	}
	return s.setInts(ctx, map[SharedInt]int64{scrubNext: next})
}

func (s *Store) setInts(ctx context.Context, values map[SharedInt]int64) error {
	return s.Update(ctx, func(ctx context.Context, tx *Tx) error {
		for name, value := range values {
			row, err := name.Lock(ctx, tx)
			if err != nil {
				return err
			}
			row.Reading = value
		}
		return nil
	})
}

// scrub wipes some pages, and returns the one after them, or 0 if they were the last.
func (s *Store) scrub(ctx context.Context, from, most int64) (next int64, err error) {
	if from == 1 {
		if err := s.mergeWordIndexes(ctx); err != nil {
			return 0, fmt.Errorf("scrub: %w", err)
		}
	}
	pages, err := wipeablePages(ctx, s.backend.reader)
	if err != nil {
		return 0, fmt.Errorf("scrub: %w", err)
	}
	if pages == 0 {
		if err := s.rebuild(ctx); err != nil {
			return 0, fmt.Errorf("rebuild the database, which takes free space of twice its size: %w", err)
		}
		return 0, s.emptyLog(ctx)
	}
	for next = from; next <= pages && next < from+most; next += scrubStride {
		if err := s.wipePages(ctx, next); err != nil {
			return 0, fmt.Errorf("scrub from page %d: %w", next, err)
		}
	}
	if next > pages {
		next = 0
	}
	return next, s.emptyLog(ctx)
}

// wipeablePages counts the database's pages, or returns 0 if it must be rebuilt instead. A page's first byte
// tells a b-tree page from any other only below maxScrubPages, and without the pointer maps of auto_vacuum.
func wipeablePages(ctx context.Context, db rowReader) (int64, error) {
	var version, autoVacuum, pages int64
	err := db.QueryRowContext(ctx, "SELECT * FROM pragma_user_version, pragma_auto_vacuum, pragma_page_count").Scan(&version, &autoVacuum, &pages)
	if err != nil || version < zeroingVersion || autoVacuum != 0 || pages >= maxScrubPages {
		return 0, err
	}
	return pages, nil
}

func (s *Store) rebuild(ctx context.Context) error {
	s.config.Logger.InfoContext(ctx, "rebuilding the database to remove erased texts from it; changes wait until that is done")
	return s.asWriter(ctx, func(conn *sql.Conn) error {
		_, err := conn.ExecContext(ctx, fmt.Sprintf("VACUUM; PRAGMA user_version = %d", zeroingVersion))
		return err
	})
}

// wipePages zeroes the unused middles in one stride. Most have none to zero, which it finds out without the writer.
func (s *Store) wipePages(ctx context.Context, first int64) error {
	var dirty []int64
	for number := first; number < first+scrubStride; number++ {
		page, err := wipedPage(ctx, s.backend.reader, number)
		if err != nil {
			return err
		} else if page != nil {
			dirty = append(dirty, number)
		}
	}
	if len(dirty) == 0 {
		return nil
	}
	return s.Update(ctx, func(ctx context.Context, tx *Tx) error {
		// Only what is read under the write lock is written, since the database may have changed meanwhile.
		if pages, err := wipeablePages(ctx, tx.sql); pages == 0 {
			return cmp.Or(err, errors.New("the database has changed so that it must be rebuilt"))
		}
		for _, number := range dirty {
			page, err := wipedPage(ctx, tx.sql, number)
			if page != nil {
				_, err = tx.sql.ExecContext(ctx, "UPDATE sqlite_dbpage SET data = ? WHERE pgno = ?", page, number)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

type rowReader interface {
	QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
}

// wipedPage returns a page with its unused middle zeroed, or nil if that would change nothing.
func wipedPage(ctx context.Context, db rowReader, number int64) (page []byte, _ error) {
	err := db.QueryRowContext(context.WithoutCancel(ctx), "SELECT data FROM sqlite_dbpage WHERE pgno = ?", number).Scan(&page)
	if errors.Is(err, sql.ErrNoRows) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	unused := unusedIn(page)
	if !slices.ContainsFunc(unused, func(b byte) bool { return b != 0 }) {
		return nil, ctx.Err()
	}
	clear(unused)
	return page, nil
}

// unusedIn returns what lies between the cell pointers and the cells of a b-tree page, and nothing of any other.
// Page 1, which has only the schema, starts with the file's header and so counts as another.
// See https://www.sqlite.org/fileformat2.html#b_tree_pages.
func unusedIn(page []byte) []byte {
	const interiorIndex, interiorTable, leafIndex, leafTable = 2, 5, 10, 13
	var header int
	switch page[0] {
	case interiorIndex, interiorTable:
		header = 12
	case leafIndex, leafTable:
		header = 8
	default:
		return nil
	}
	start, end := header+2*int(binary.BigEndian.Uint16(page[3:])), int(binary.BigEndian.Uint16(page[5:]))
	if start > end || end > len(page) {
		return nil
	}
	return page[start:end]
}

// emptyLog moves the write-ahead log into the database, and cuts it to nothing.
func (s *Store) emptyLog(ctx context.Context) error {
	for range checkpointTries {
		var busy, frames, moved int
		err := s.asWriter(ctx, func(conn *sql.Conn) error {
			ctx := context.WithoutCancel(ctx) // The connection must get its usual patience back.
			_, shortened := conn.ExecContext(ctx, busyTimeout(checkpointWait))
			err := conn.QueryRowContext(ctx, "PRAGMA wal_checkpoint(TRUNCATE)").Scan(&busy, &frames, &moved)
			_, restored := conn.ExecContext(ctx, busyTimeout(sqliteWait))
			return errors.Join(shortened, err, restored)
		})
		if err != nil || busy == 0 {
			return err
		}
		select {
		case <-time.After(checkpointPause):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return ErrLogInUse
}

func busyTimeout(wait time.Duration) string {
	return fmt.Sprintf("PRAGMA busy_timeout = %d", wait.Milliseconds())
}

// asWriter lends the one connection that writes, outside any transaction.
func (s *Store) asWriter(ctx context.Context, use func(*sql.Conn) error) error {
	s.line.Lock()
	conn, err := s.backend.writer.Conn(ctx)
	s.line.Unlock()
	if err != nil {
		return err
	}
	return errors.Join(use(conn), conn.Close())
}

// markIfNew spares a database that has no tables yet the rebuild.
func markIfNew(ctx context.Context, db *sql.DB) error {
	var pages int
	err := db.QueryRowContext(ctx, "PRAGMA page_count").Scan(&pages)
	if err == nil && pages <= 1 {
		_, err = db.ExecContext(ctx, fmt.Sprintf("PRAGMA user_version = %d", zeroingVersion))
	}
	return err
}
