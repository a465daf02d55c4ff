package worker

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/base/excerpt"
	"github.com/andon/andon/internal/base/plaintext"
)

// Result is what a program may write to its result file. A Code makes it a failure.
type Result struct {
	Artifacts json.RawMessage `json:"artifacts,omitzero"`
	Route     string          `json:"route,omitzero"`
	Usage     *Usage          `json:"usage,omitzero"`

	Code       string    `json:"code,omitzero"`
	Message    string    `json:"message,omitzero"`
	RetryAfter time.Time `json:"retryAfter,omitzero"`

	// question is what a person must answer before an agent is started again.
	question string
}

// Usage is what a program says that it used.
type Usage struct {
	client.UsageInput
	// Cost may be written as a number or as a string.
	Cost json.Number `json:"cost,omitzero"`
}

func (u *Usage) input() *client.UsageInput {
	if u == nil {
		return nil
	}
	input := u.UsageInput
	input.Cost = u.Cost.String()
	return &input
}

// conclude decides what to report from how a program exited and what it wrote.
func conclude(ended ending, resultFile string, maxBytes int64) Result {
	result, err := readResult(resultFile, maxBytes)
	if err != nil {
		result = Result{Message: fmt.Sprintf("the file $%s cannot be used: %v", EnvResult, err)}
	}
	switch {
	case ended.exit != nil:
		// A crash explains a half-written file, so it is the cause that counts.
		result.Code = cmp.Or(result.Code, domain.CodeRuntimeError)
		result.Message = ended.explain(result.Message, "the program ended with "+describeExit(ended.exit))
	case err != nil:
		result.Code = domain.CodeInvalidOutput
	case result.Code != "" && result.Message == "":
		result.Message = ended.explain("", "")
	}
	return result
}

// explain words a failure. It begins with the cause or, if none is given, with the error in the
// output, since a summary has room for little more.
func (e ending) explain(cause, circumstance string) string {
	found := excerpt.Of(e.output)
	summary := cmp.Or(strings.TrimSpace(cause), found.Gist)
	if summary != "" && circumstance != "" {
		circumstance = " (" + circumstance + ")"
	}
	return found.Below(strings.TrimSpace(summary + circumstance + "\n" + e.advice))
}

// describeExit names the signal behind a status, since the wall passes it on as a shell does.
func describeExit(exit error) string {
	const signalled, lastSignal = 128, 31
	if ended, ok := errors.AsType[*exec.ExitError](exit); ok && ended.ExitCode() > signalled && ended.ExitCode() <= signalled+lastSignal {
		return fmt.Sprintf("%v (signal: %v)", exit, syscall.Signal(ended.ExitCode()-signalled))
	}
	return exit.Error()
}

// readResult returns the zero result for a file that is missing or empty.
func readResult(path string, maxBytes int64) (Result, error) {
	var result Result
	// A link would have the worker read what the program cannot.
	switch info, err := os.Lstat(path); {
	case errors.Is(err, fs.ErrNotExist):
		return result, nil
	case err != nil:
		return result, err
	case !info.Mode().IsRegular():
		return result, errors.New("it is not a regular file")
	case info.Size() > maxBytes:
		return result, fmt.Errorf("it has %d bytes and the limit is %d; store large artifacts elsewhere and name them", info.Size(), maxBytes)
	}
	written, err := os.ReadFile(path)
	if err != nil {
		return result, err
	}
	// A result often quotes a tool's output, whose stray bytes must not cost the run its work.
	written, _ = io.ReadAll(plaintext.NewReader(bytes.NewReader(written))) // Reading memory cannot fail.

	decoder := json.NewDecoder(bytes.NewReader(bytes.ToValidUTF8(written, []byte("\uFFFD"))))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&result); err != nil && !errors.Is(err, io.EOF) {
		return result, fmt.Errorf("%w; write one JSON object with artifacts, route and usage, or with code, message and retryAfter", err)
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return result, errors.New("something follows its JSON object")
	}
	if !isNull(result.Artifacts) && result.Artifacts[0] != '{' {
		return result, errors.New("its artifacts must be an object of values by name")
	}
	return result, nil
}
