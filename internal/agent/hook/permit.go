package hook

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/andon/andon/client"
)

// An open call is watched if the transcript may tell of its end. Every later call reads the files of those,
// and passes over the others, which pile up in a long conversation when a host ends calls with no event.
const (
	watchedExtension   = ".json"
	unwatchedExtension = ".call"
)

// openCall is a call that has a permit, and no receipt yet.
type openCall struct {
	client.Claim
	Tool string         `json:"tool"`
	Mark transcriptMark `json:"mark"`
}

// permit returns nil once the call has a claimed permit, which is kept for its receipt.
func (c *call) permit(ctx context.Context, shared *conversation) error {
	loaded := *shared
	executor, err := c.executor(ctx, shared)
	if err != nil {
		return err
	}
	claim, err := executor.Claim(ctx, client.ProposalInput{
		Action: client.Action{Name: c.event.Tool, Arguments: json.RawMessage(c.event.Input)}, Observation: &client.ObservationInput{Data: c.event.surroundings()},
		Circumstances: c.circumstances(),
	})
	if *shared != loaded {
		err = errors.Join(err, save(shared.path, shared))
	}
	if err == nil && !c.event.ReviewOnly {
		if err = c.keep(claim); err == nil {
			c.question = questionOf(claim, c.event.Dir, shared.Workspace)
			return nil
		}
	}
	if claim.PermitID == "" {
		return err
	}
	// The tool will not run, so no event will follow with the receipt.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), c.takeBackTimeout())
	defer cancel()
	_, unsent := c.api.WithToken(claim.Credential).SendReceipt(ctx, claim.PermitID, client.ReceiptInput{Status: client.ReceiptStatusFailed})
	return errors.Join(err, unsent)
}

// circumstances are for the gate to weigh. Only the call that holds the conversation's lock proposes, so no other is waiting.
func (c *call) circumstances() client.Circumstances {
	return client.Circumstances{
		// A question about a skill's line is shown to nobody, and denies it.
		CanPrompt:       c.Attended && !c.underWorker() && !c.isSkillLine() && slices.Contains(c.Host.promptModes, c.event.Mode),
		ReceiptOptional: c.Host.omitsAfter || c.isSkillLine() || slices.Contains(c.Host.nesting, c.event.Tool),
		MovedOn:         !c.underWorker(),
		Conversation:    !c.underWorker(),
		Turn:            c.Host.turn(c),
	}
}

// keep saves a claim for the event that ends its call.
func (c *call) keep(claim client.Claim) error {
	if c.isSkillLine() {
		return nil
	}
	open, extension := openCall{Claim: claim, Tool: c.event.Tool, Mark: c.markTranscript()}, unwatchedExtension
	if open.Mark.Path != "" && (open.Tool == patchTool || len(c.Host.lulls) > 0) {
		extension = watchedExtension
	}
	return save(filepath.Join(c.dir, fmt.Sprintf("%s-%020d%s", c.event.call(), time.Now().UnixNano(), extension)), open)
}

// questionOf names the folder, which the host's prompt does not show.
func questionOf(claim client.Claim, dir, workspace string) string {
	switch {
	case claim.Question == "":
		return ""
	case dir != workspace:
		return fmt.Sprintf("Andon asks. %s It would run in %.200q.", claim.Question, dir)
	default:
		return "Andon asks. " + claim.Question
	}
}

// report sends the receipt of a call. It takes no lock, for a pause may be waiting on this very receipt.
func (c *call) report(ctx context.Context) error {
	entries, err := os.ReadDir(c.dir)
	if err != nil {
		return err
	}
	// Of calls that cannot be told apart, an earlier one may have been stopped by the host itself.
	prefix := c.event.call()
	for _, entry := range slices.Backward(entries) {
		if !strings.HasPrefix(entry.Name(), prefix) {
			continue
		}
		var open openCall
		path := filepath.Join(c.dir, entry.Name())
		switch err := errors.Join(load(path, &open), os.Remove(path)); {
		case err == nil:
			receipt := c.event.receipt(c.Host)
			c.describe(&receipt, open)
			if open.Question != "" && !c.event.Interrupted { // An interruption may have come at the prompt.
				receipt.PromptAnswer = client.PromptAnswerApproved
			}
			return c.api.Report(ctx, open.Claim, receipt)
		case !errors.Is(err, fs.ErrNotExist):
			return err
		}
	}
	return fmt.Errorf("no permit was claimed for this call of %.80q, so it has no receipt", c.event.Tool)
}
