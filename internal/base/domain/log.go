package domain

import (
	"fmt"
	"strings"
)

// The bounds of a run's log.
const (
	// LogHeadBytes and LogTailBytes are what is kept of its start and of its end.
	LogHeadBytes = 256 << 10
	LogTailBytes = 768 << 10
	// LogBatchBytes is the most that one request may add.
	LogBatchBytes = 256 << 10
	// LogLineBytes is the most that is kept of one line.
	LogLineBytes = 8 << 10
)

// LogState is how far a run's log has come.
type LogState struct {
	// Lines counts all that were printed, and Bytes all that was ever stored.
	Lines int64 `json:"lines,omitzero"`
	Bytes int64 `json:"bytes,omitzero"`
	// Claim is the number of the claim that wrote last, and Base the lines that came before its own.
	Claim int   `json:"claim,omitzero"`
	Base  int64 `json:"base,omitzero"`
	// Closed is set once that claim's holder has sent all that it has.
	Closed bool `json:"closed,omitzero"`
	// KeyProgress carries the masking of a private key from one batch to the next.
	KeyProgress int `json:"keyProgress,omitzero"`
}

// LinesLeftOut is the line that stands for some that were not kept.
func LinesLeftOut(count int64) string {
	if count == 1 {
		return "[1 line left out]"
	}
	return fmt.Sprintf("[%d lines left out]", count)
}

// OutputHeading stands in a failure's message between its summary and the output that says what went wrong.
const OutputHeading = "\n\nFrom the output:\n"

// Summary returns a failure's message without the output below it.
func Summary(message string) string {
	summary, _, _ := strings.Cut(message, OutputHeading)
	return summary
}
