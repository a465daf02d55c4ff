package hook

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/base/domain"
)

// Claude Code sends no event for a call that is refused at its prompt, nor for one that is stopped
// while it runs. Only its transcript tells them apart, and is written a moment after the fact.
const (
	transcriptDelay        = 2 * time.Second
	transcriptPollInterval = 20 * time.Millisecond
)

// transcriptMark says where a call's result will be written. It is zero if the host names no transcript or no call.
type transcriptMark struct {
	CallID   string `json:"callId"`
	Subagent string `json:"subagent"`
	Path     string `json:"path"`
	// Offset is how long the transcript was before the call.
	Offset int64 `json:"offset"`
}

func (c *call) markTranscript() transcriptMark {
	e := c.event
	if e.Transcript == "" || e.CallID == "" {
		return transcriptMark{}
	}
	mark := transcriptMark{CallID: e.CallID, Subagent: e.Subagent, Path: e.Transcript}
	if e.Subagent != "" && len(c.Host.lulls) > 0 {
		mark.Path = filepath.Join(strings.TrimSuffix(e.Transcript, ".jsonl"), "subagents", "agent-"+e.Subagent+".jsonl")
	}
	if info, err := os.Stat(mark.Path); err == nil {
		mark.Offset = info.Size()
	}
	return mark
}

// reportUnannounced sends the receipts of the calls that have ended with no event of their own.
func (c *call) reportUnannounced(ctx context.Context) error {
	names, err := fs.Glob(os.DirFS(c.dir), "*-*"+watchedExtension)
	writing, cancel := context.WithTimeout(ctx, transcriptDelay)
	defer cancel()
	for _, name := range names {
		var open openCall
		path := filepath.Join(c.dir, name)
		if load(path, &open) != nil || open.Mark.Path == "" {
			continue // Its own event has just taken it, or is the only one that can.
		}
		if receipt := c.transcribedReceipt(writing, open); receipt.Status != "" {
			err = errors.Join(err, c.reportResult(ctx, path, open.Claim, receipt))
		}
	}
	return err
}

// transcribedReceipt has no status unless the transcript tells of an end that no event will. It waits for that until ctx ends.
func (c *call) transcribedReceipt(ctx context.Context, open openCall) client.ReceiptInput {
	if open.Tool == patchTool {
		return receiptOfPatch(open.Mark)
	}
	if len(c.Host.lulls) == 0 {
		return client.ReceiptInput{}
	}
	result := open.Mark.result()
	for !result.Exists() && c.event.ends(open.Mark) && domain.Sleep(ctx, transcriptPollInterval) == nil {
		result = open.Mark.result()
	}
	return receiptOfResult(result)
}

// reportResult tries once, since a call may be waiting for its turn. If the server is away, a later event tries again.
func (c *call) reportResult(ctx context.Context, path string, claim client.Claim, receipt client.ReceiptInput) error {
	if claim.Question == "" {
		receipt.PromptAnswer = ""
	}
	_, err := c.api.WithToken(claim.Credential).SendReceipt(ctx, claim.PermitID, receipt)
	if !client.Temporary(err) && ctx.Err() == nil {
		_ = os.Remove(path) // The same receipt may be sent twice.
	}
	return err
}

// ends reports whether the event says that a call is over.
func (e event) ends(mark transcriptMark) bool {
	return (e.Name == interrupt && mark.Subagent == "") || slices.Contains(e.Batch, batched{mark.CallID})
}

// result returns Claude Code's entry for the call's result.
func (m transcriptMark) result() gjson.Result {
	return m.find(func(entry gjson.Result) bool {
		return entry.Get("type").Str == "user" && entry.Get("message.content.0.tool_use_id").Str == m.CallID
	})
}

// find returns the first entry about the call that fits. It does not exist if there is none yet, or none can be read.
func (m transcriptMark) find(fits func(entry gjson.Result) bool) gjson.Result {
	file, err := os.Open(m.Path)
	if err != nil {
		return gjson.Result{}
	}
	defer func() { _ = file.Close() }() // It was only read.
	for lines := bufio.NewReader(io.NewSectionReader(file, m.Offset, maxEventBytes)); ; {
		line, err := lines.ReadBytes('\n')
		if err != nil {
			return gjson.Result{}
		}
		if !bytes.Contains(line, []byte(m.CallID)) {
			continue
		}
		if entry := gjson.ParseBytes(line); fits(entry) {
			return entry
		}
	}
}

// receiptOfResult says FAILED only on the transcript's word that the call never started. The
// words that the model is given prove nothing: a command that was stopped is called rejected too.
// The receipt has no status if the call ran its course, which its own event reports.
func receiptOfResult(entry gjson.Result) (receipt client.ReceiptInput) {
	decision := entry.Get("permissionDecision")
	neverStarted := entry.Get("toolDenialBeforeRun").Bool() || decision.Get("decision").Str == "reject"
	switch {
	case entry.Get("toolCallEnded").Str == "stopped_during_run":
		receipt = client.ReceiptFor(nil, errInterrupted)
		receipt.PromptAnswer = client.PromptAnswerApproved
	case neverStarted && (entry.Get("toolDenialByPerson").Bool() || strings.HasPrefix(decision.Get("source").Str, "user_")):
		receipt = client.ReceiptFor(nil, client.NotDone(errors.New("a person refused it in the agent's own prompt")))
		receipt.PromptAnswer = client.PromptAnswerRefused
	case neverStarted:
		receipt = client.ReceiptFor(nil, client.NotDone(errors.New("the agent did not start the call")))
	case entry.Get("toolDenialKind").Exists():
		receipt = client.ReceiptFor(nil, errors.New("the call was stopped, and the agent did not say whether it had started"))
	}
	return receipt
}
