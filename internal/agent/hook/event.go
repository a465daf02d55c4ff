package hook

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/base/plaintext"
	"github.com/andon/andon/internal/base/secret"
)

const (
	// maxEventBytes leaves room for a tool's output, which comes with the event after it.
	maxEventBytes = 64 << 20
	// maxErrorLength bounds what a receipt repeats of a tool's error.
	maxErrorLength = 200
)

var errInterrupted = errors.New("the tool was interrupted")

// event is what a host tells a hook. The hosts agree on these names.
type event struct {
	Name    string         `json:"hook_event_name"`
	Session string         `json:"session_id"`
	Dir     string         `json:"cwd"`
	Tool    string         `json:"tool_name"`
	Input   jsontext.Value `json:"tool_input"`
	// CallID is not sent by Gemini CLI.
	CallID string `json:"tool_use_id"`
	// ReviewOnly is Codex asking about a call that it will not make.
	ReviewOnly bool   `json:"review_only"`
	Mode       string `json:"permission_mode"`
	// Transcript is the conversation's, even in an event of a subagent.
	Transcript string `json:"transcript_path"`
	Subagent   string `json:"agent_id"`
	// Prompt is the ID of the person's latest message, in Claude Code.
	Prompt string `json:"prompt_id"`
	// Batch is the calls that have ended, in Claude Code's PostToolBatch.
	Batch []batched `json:"tool_calls"`

	Response    jsontext.Value `json:"tool_response"`
	Error       string         `json:"error"`
	Interrupted bool           `json:"is_interrupt"`
}

type batched struct {
	CallID string `json:"tool_use_id"`
}

// readEvent gives up when ctx ends, even if the input never does.
func readEvent(ctx context.Context, host Host, in io.Reader) (event, error) {
	var e event
	read := make(chan error, 1)
	// A tool's output may be cut off inside a character. The server is strict about the input.
	go func() {
		read <- json.UnmarshalRead(io.LimitReader(in, maxEventBytes), &e, jsontext.AllowInvalidUTF8(true))
	}()
	select {
	case <-ctx.Done():
		return event{}, errors.New("the hook's event did not arrive in time")
	case err := <-read:
		if err == nil {
			err = e.check(host)
		}
		if err != nil {
			return e, fmt.Errorf("the hook's event is malformed: %w", err)
		}
	}
	if e.Dir != "" {
		return e, nil
	}
	dir, err := os.Getwd()
	e.Dir = dir
	return e, err
}

func (e event) check(host Host) error {
	switch {
	case e.Name == sessionStart || e.Name == sessionEnd || slices.Contains(host.lulls, e.Name):
		return nil
	case !slices.Contains(host.events(), e.Name):
		return fmt.Errorf("its hook_event_name is %.40q, where %s sends %s", e.Name, host.Title, host.before)
	case e.Tool == "":
		return errors.New("it has no tool_name")
	case e.Input.Kind() != '{':
		return errors.New("its tool_input is not an object")
	}
	return nil
}

// call names a tool call alike in the events before and after it.
func (e event) call() string {
	input := e.Input.Clone()
	_ = input.Canonicalize() // Input that has no canonical form gets no permit either.
	return fileName(e.Tool, cmp.Or(e.CallID, string(input)))
}

// receipt never says FAILED: no host tells that a tool with an error did nothing. A command
// that ran to its end has happened, whatever its exit status.
func (e event) receipt(host Host) client.ReceiptInput {
	var response struct {
		Interrupted bool           `json:"interrupted"`
		Error       jsontext.Value `json:"error"`
	}
	_ = json.Unmarshal(e.Response, &response, jsontext.AllowInvalidUTF8(true)) // It need not be an object.

	var failure string
	switch {
	case e.Interrupted || response.Interrupted:
		failure = errInterrupted.Error()
	case response.Error.Kind() == '{' || response.Error.Kind() == '"':
		failure = string(response.Error)
	case e.Name != host.after[0]:
		exited := regexp.MustCompile(`^Exit code (\d{1,2}|1[01]\d|12[0-7])\b`).MatchString(e.Error)
		if e.Tool == "Bash" && exited && !strings.Contains(e.Error, "Command timed out") {
			return client.ReceiptFor(nil, nil)
		}
		failure = cmp.Or(e.Error, "the tool failed")
	default:
		return client.ReceiptFor(nil, nil)
	}
	receipt := client.ReceiptFor(nil, errors.New(plaintext.Clip(failure, maxErrorLength)))
	// The hook has the tool's environment, so it knows secrets that the server would not recognise.
	receipt.Secrets = secret.In(plaintext.Clip(failure, 4*maxErrorLength), os.Environ(), []byte(e.Input))
	return receipt
}

// fileName makes one safe name of any texts.
func fileName(parts ...string) string {
	digest := sha256.Sum256(fmt.Appendf(nil, "%q", parts))
	return hex.EncodeToString(digest[:16])
}
