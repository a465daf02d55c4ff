// Package runlog keeps what runs print: masked, as plain text, and bounded by its head and its tail.
//
// A place in a log is a count of the lines before it, which neither masking nor leaving lines out changes.
package runlog

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/ent/logchunk"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/storage/store"
)

const (
	// chunkBytes is how closely the bounds are kept, since whole chunks are removed.
	chunkBytes = 16 << 10
	// leastChunkBytes is what a shorter chunk counts as, which bounds the rows of a log as well.
	leastChunkBytes = 128
)

// WakeKey names a run's log to those who wait for it to grow.
func WakeKey(runID string) string { return "log/" + runID }

func stateOf(run *ent.Run) domain.LogState { return *cmp.Or(run.Log, &domain.LogState{}) }

// Append adds what is new in a batch to the log of a locked run.
func Append(ctx context.Context, tx *store.Tx, run *ent.Run, batch *Prepared) error {
	if earlier := stateOf(run); run.Log == nil || earlier.Claim != run.ClaimNumber {
		run.Log = &domain.LogState{Lines: earlier.Lines, Bytes: earlier.Bytes, Claim: run.ClaimNumber, Base: earlier.Lines}
	}
	log := run.Log
	log.Closed = batch.last
	tx.Wake(WakeKey(run.ID))

	have := log.Lines - log.Base
	after := have
	if batch.after != nil {
		after = *batch.after
	}
	known := min(max(have-after, 0), int64(len(batch.lines)))
	if known == int64(len(batch.lines)) {
		return nil
	}
	if have == 0 && log.Base > 0 {
		addChunks(tx, run, []string{fmt.Sprintf("[a worker on %s takes over]", run.Queue)})
		log.Base++
	}
	fresh := batch.masked
	if known > 0 || log.KeyProgress != 0 {
		fresh = mask(tx.Secrets(), batch.lines[known:], log.KeyProgress)
	}
	log.Lines, log.KeyProgress = log.Base+after+known, fresh.keyProgress
	addChunks(tx, run, fresh.lines)
	return removeMiddle(ctx, tx, run)
}

func addChunks(tx *store.Tx, run *ent.Run, lines []string) {
	for log := run.Log; len(lines) > 0; {
		chunk := &ent.LogChunk{RunID: run.ID, StartLine: log.Lines, StartByte: log.Bytes}
		var text strings.Builder
		for ; len(lines) > 0 && text.Len() < chunkBytes; lines = lines[1:] {
			text.WriteString(lines[0])
			text.WriteByte('\n')
			log.Lines++
		}
		log.Bytes += int64(max(text.Len(), leastChunkBytes))
		chunk.Text, chunk.EndLine, chunk.EndByte = text.String(), log.Lines, log.Bytes
		tx.Add(chunk)
	}
}

func removeMiddle(ctx context.Context, tx *store.Tx, run *ent.Run) error {
	tailStart := run.Log.Bytes - domain.LogTailBytes
	if tailStart <= domain.LogHeadBytes {
		return nil
	}
	_, err := tx.LogChunk.Delete(ctx, logchunk.RunID(run.ID), logchunk.StartByteGTE(domain.LogHeadBytes), logchunk.EndByteLTE(tailStart))
	return err
}
