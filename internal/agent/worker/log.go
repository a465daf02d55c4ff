package worker

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/base/plaintext"
)

const (
	// batchBytes fits the server's default limit on a request, however much of it JSON must escape.
	batchBytes = 128 << 10
	// sampleBytes is what a heartbeat carries of a flood, which will have pushed it out of the log by the end.
	sampleBytes = 4 << 10
	// lineBytes is where a long line is broken. It leaves the server room to mask.
	lineBytes = domain.LogLineBytes / 2
	// lateLogPatience is how long the output of a run that has ended waits for a server that is down.
	lateLogPatience = time.Minute
)

// runLog is a run's output, and how much of it the server has. Heartbeats and the report carry it,
// so most runs send no request for it. Any goroutine may add to the output; the rest is the job's own.
type runLog struct {
	output
	sent stretch
	// closed is set once the server has been told that no more will come.
	closed bool
	// maxBytes is set once the server has refused a batch for its size.
	maxBytes int
}

// say masks a text, and puts it in the run's log and in the worker's.
func (j *job) say(text string) {
	for line := range strings.Lines(j.secrets.Text(text)) {
		j.record(strings.TrimSuffix(line, "\n"), true)
	}
}

// record puts a masked line in the run's log, and echoes it if asked. It returns the line as plain text.
func (j *job) record(line string, echo bool) string {
	if shown := plaintext.Shown(line); shown != line {
		line = j.secrets.Text(shown) // An escape sequence may have hidden a secret.
	}
	for rest := line; ; {
		part := plaintext.Head(rest, lineBytes)
		j.log.add(part)
		if echo {
			j.Log.Printf("%s | %s", j.run.ID, part)
		}
		if rest = rest[len(part):]; rest == "" {
			return line
		}
	}
}

func (l *runLog) next() stretch { return l.from(l.sent.end, cmp.Or(l.maxBytes, batchBytes)) }

// live has a request carry what is new. A program that prints faster than it can be sent is only sampled.
func (l *runLog) live(send func(*client.LogBatchInput) error) error {
	next := l.next()
	if next.start != l.sent.end {
		next = l.from(l.sent.end, sampleBytes)
	}
	return l.carry(next, false, send)
}

// carry has a request carry a stretch. The request is never refused for the stretch's sake.
func (l *runLog) carry(next stretch, last bool, send func(*client.LogBatchInput) error) error {
	var batch *client.LogBatchInput
	if next.text != "" || next.stirred > l.sent.stirred {
		batch = &client.LogBatchInput{Text: next.text, After: &next.start.lines}
	}
	err := send(batch)
	switch code := client.CodeOf(err); {
	case err == nil || code == client.CodeRunNotActive: // A run that has stopped still takes its output.
		l.sent, l.closed = next, last && !next.more
	case code == client.CodeLimitExceeded && batch != nil:
		if l.maxBytes == 1 {
			l.sent = next // The server takes no request with this line in it.
		}
		l.maxBytes = max(len(next.text)/2, 1)
		return send(nil)
	}
	return err
}

// withLog sends the rest of the log: all but its last batch ahead, and that with a final request.
func (j *job) withLog(ctx context.Context, final func(*client.LogBatchInput) error) error {
	for next := j.log.next(); next.more; next = j.log.next() {
		if err := j.log.carry(next, false, j.appendLog(ctx, false)); err != nil {
			return err
		}
	}
	return j.log.carry(j.log.next(), true, final)
}

func (j *job) appendLog(ctx context.Context, last bool) func(*client.LogBatchInput) error {
	return func(batch *client.LogBatchInput) error {
		input := client.RunLogAppendInput{RunID: j.run.ID, Log: *cmp.Or(batch, &client.LogBatchInput{})}
		input.Log.Last = last
		_, err := j.asRun().AppendLog(ctx, input)
		return err
	}
}

// closeLog sends what no report has carried, as when the server has stopped the run.
func (j *job) closeLog(working context.Context) {
	ctx, cancel := withGrace(working)
	defer cancel()
	ctx, giveUp := context.WithTimeout(ctx, lateLogPatience)
	defer giveUp()
	for !j.log.closed {
		if err := j.withLog(ctx, j.appendLog(ctx, true)); err != nil && (!unanswered(err) || !j.awaitResend(ctx)) {
			return
		}
	}
}
