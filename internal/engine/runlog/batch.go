package runlog

import (
	"io"
	"strings"

	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/base/plaintext"
	"github.com/andon/andon/internal/base/secret"
)

// maxPlace keeps a place in a log exact in any language's numbers.
const maxPlace = 1 << 40

// CheckPlace refuses what cannot be a place in a log.
func CheckPlace(after int64) error {
	if after < 0 || after > maxPlace {
		return fault.New(fault.InvalidInput, "after must be a count of lines, from 0 to %d", int64(maxPlace))
	}
	return nil
}

// Batch is some of a program's output, as its run's holder sends it.
type Batch struct {
	Text string `json:"text"`
	// After counts the lines that the holder's program printed before these. Nil puts them at the end.
	After *int64 `json:"after"`
	Last  bool   `json:"last"`
}

// Closing returns the batch that goes with a result, after which no more will come. It may be given nil.
func Closing(batch *Batch) *Batch {
	if batch == nil {
		return &Batch{Last: true}
	}
	return &Batch{Text: batch.Text, After: batch.After, Last: true}
}

// Prepared is a batch that has been checked and masked, which is slow work to do under a lock.
type Prepared struct {
	after *int64
	last  bool
	lines []string
	// masked holds unless the log has some of the lines already, or ends within a private key.
	masked masked
}

// Prepare returns nil for no batch.
func Prepare(secrets *secret.Masker, batch *Batch) (*Prepared, error) {
	switch {
	case batch == nil:
		return nil, nil
	case len(batch.Text) > domain.LogBatchBytes:
		return nil, fault.New(fault.LimitExceeded, "the log's text has %d bytes and the limit is %d; send it in smaller batches", len(batch.Text), domain.LogBatchBytes)
	case batch.After != nil && CheckPlace(*batch.After) != nil:
		return nil, CheckPlace(*batch.After)
	case batch.Text != "" && !batch.Last && !strings.HasSuffix(batch.Text, "\n"):
		return nil, fault.New(fault.InvalidInput, "the log's text must end with a line break, so that no secret is split; keep an unfinished line for the next batch, or set last")
	}
	prepared := &Prepared{after: batch.After, last: batch.Last}
	for line := range strings.Lines(batch.Text) {
		// An escape sequence within a secret would hide it from the masker.
		prepared.lines = append(prepared.lines, plaintext.Shown(line))
	}
	prepared.masked = mask(secrets, prepared.lines, 0)
	return prepared, nil
}

type masked struct {
	lines       []string
	keyProgress int
}

func mask(secrets *secret.Masker, lines []string, keyProgress int) (result masked) {
	var text strings.Builder
	masking := secrets.Writer(&text)
	masking.SetKeyProgress(keyProgress)
	for _, line := range lines {
		_, _ = io.WriteString(masking, line+"\n") // Writing to memory cannot fail.
		result.lines = append(result.lines, plaintext.Abridge(strings.TrimSuffix(text.String(), "\n"), domain.LogLineBytes))
		text.Reset()
	}
	result.keyProgress = masking.KeyProgress()
	return result
}
