package runlog

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/ent/logchunk"
	entrun "github.com/andon/andon/ent/run"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/storage/store"
)

// lateOutputWait gives the worker of a run that the server stopped the time to learn of it, end
// its program and send the rest. What comes later is kept all the same.
const lateOutputWait = 10 * time.Second

// Part is a log from some line on.
type Part struct {
	Text         string
	Next         int64
	OmittedLines int64
	Ended        bool
}

// RunColumns are those of a run that reading its log needs.
var RunColumns = []string{entrun.FieldLog, entrun.FieldEndedAt, entrun.FieldClaimNumber, entrun.FieldCredentialHash}

// Lines counts what a run has printed.
func Lines(run *ent.Run) int64 { return stateOf(run).Lines }

// Read returns a run's log without its first lines. It is at least as new as the run's row.
func Read(ctx context.Context, db *store.Store, run *ent.Run, after int64) (Part, error) {
	if err := CheckPlace(after); err != nil {
		return Part{}, err
	}
	part, err := read(ctx, db.Read, run, after)
	part.Ended = Ended(run, db.Now())
	return part, err
}

// Ended reports whether no more of a run's output is expected.
func Ended(run *ent.Run, now time.Time) bool {
	if run.EndedAt == nil {
		return false
	}
	log := stateOf(run)
	closed := log.Closed && log.Claim == run.ClaimNumber
	return closed || run.CredentialHash == "" || now.Sub(*run.EndedAt) >= lateOutputWait
}

func read(ctx context.Context, client *ent.Client, run *ent.Run, after int64) (Part, error) {
	part := Part{Next: after}
	if Lines(run) <= after {
		return part, nil
	}
	chunks, err := client.LogChunk.Query().Where(logchunk.RunID(run.ID), logchunk.EndLineGT(after)).Order(ent.Asc(logchunk.FieldEndLine)).All(ctx)
	var text strings.Builder
	for _, chunk := range chunks {
		if omitted := chunk.StartLine - part.Next; omitted > 0 {
			part.OmittedLines += omitted
			text.WriteString(domain.LinesLeftOut(omitted) + "\n")
		}
		rest := chunk.Text
		for range part.Next - chunk.StartLine {
			_, rest, _ = strings.Cut(rest, "\n")
		}
		text.WriteString(rest)
		part.Next = chunk.EndLine
	}
	part.Text = text.String()
	return part, err
}

// Output returns what is kept of the output of a locked run's present holder.
func Output(ctx context.Context, tx *store.Tx, run *ent.Run) (string, error) {
	log := stateOf(run)
	if log.Claim != run.ClaimNumber || log.Lines == log.Base {
		return "", nil
	}
	if err := tx.Flush(ctx); err != nil { // Its last batch may have come with this request.
		return "", err
	}
	part, err := read(ctx, tx.Client, run, log.Base)
	if err != nil {
		return "", fmt.Errorf("read the log of %s: %w", run.ID, err)
	}
	return part.Text, nil
}
