package main

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"
	"github.com/spf13/cobra"

	"github.com/andon/andon/client"
	"github.com/andon/andon/cmd/andon/internal/orderfile"
	"github.com/andon/andon/cmd/andon/internal/view"
	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/base/plaintext"
)

// output writes a command's results to standard output and its progress to standard error.
type output struct {
	cmd  *cobra.Command
	json bool
}

func newOutput(cmd *cobra.Command) *output {
	out := &output{cmd: cmd}
	cmd.Flags().BoolVar(&out.json, "json", false, "print the result as JSON")
	return out
}

// print writes text or, with --json, value on one line.
func (o *output) print(value any, text string) error {
	if o.json {
		encoded, err := json.Marshal(value)
		if err != nil {
			return err
		}
		text = plaintext.JSON(string(encoded)) + "\n"
	}
	_, err := io.WriteString(o.cmd.OutOrStdout(), text)
	return err
}

// printLong is print for a result that is too long to be held twice.
func (o *output) printLong(value any, writeText func(io.Writer)) error {
	w := bufio.NewWriter(o.cmd.OutOrStdout())
	if !o.json {
		writeText(w)
		return w.Flush()
	}
	encoder := jsontext.NewEncoder(plaintext.JSONWriter{To: w}, jsonv1.DefaultOptionsV1(), jsontext.EscapeForHTML(false), jsontext.PreserveRawStrings(false))
	return cmp.Or(jsonv2.MarshalEncode(encoder, value), w.Flush())
}

// extent is how much a view reads. A program that asks for JSON always gets everything.
func (o *output) extent(all bool) view.Extent {
	if all || o.json {
		return view.Whole
	}
	return view.Brief
}

// refuse returns the error of a file that was refused. With --json its faults are a result too.
func (o *output) refuse(path string, err error) error {
	if faults := faultsOf(err); len(faults) > 0 {
		return cmp.Or(o.print(map[string][]fault.Fault{"faults": faults}, ""), inFile(path, err))
	}
	return err
}

func (o *output) progress(text string) { fmt.Fprint(o.cmd.ErrOrStderr(), text) }

// fileError is an error about a file that the user named.
type fileError struct {
	path string
	err  error
}

func (e fileError) Error() string { return e.err.Error() }
func (e fileError) Unwrap() error { return e.err }

// inFile lets the faults of err, if it has any, be printed with the file's name.
func inFile(path string, err error) error {
	if len(faultsOf(err)) == 0 {
		return err
	}
	if path == "-" {
		path = "<stdin>"
	}
	return fileError{path: path, err: err}
}

// readFile reads standard input for the name "-".
func readFile(cmd *cobra.Command, path string) ([]byte, error) {
	if path == "-" {
		return io.ReadAll(cmd.InOrStdin())
	}
	return os.ReadFile(path)
}

// parseFile reads a file that the user named, and refuses it with the faults that parse finds.
func parseFile[T any](out *output, path string, parse func(source []byte) (T, error)) (parsed T, err error) {
	source, err := readFile(out.cmd, path)
	if err != nil {
		return parsed, err
	}
	parsed, err = parse(source)
	return parsed, out.refuse(path, err)
}

// faultsOf returns the faults of a refusal, whether the server's or this process's.
func faultsOf(err error) []fault.Fault {
	if refusal := fault.As(err); refusal != nil {
		return refusal.Faults
	}
	return orderfile.ServerFaults(err)
}

// explain words a failure for standard error.
func explain(ctx context.Context, err error) string {
	if file, ok := errors.AsType[fileError](err); ok {
		var text strings.Builder
		faults := faultsOf(err)
		for _, each := range faults {
			if each.Line > 0 {
				text.WriteString(view.Line("%s:%s", file.path, each))
			} else {
				text.WriteString(view.Line("%s: %s", file.path, each))
			}
		}
		return text.String() + view.Line("andon: %s has %s", file.path, view.Count(len(faults), "fault"))
	}
	if _, ok := errors.AsType[*client.UnreachableError](err); ok {
		return view.Line("andon: %s; check that the server is running and that --server names it", err)
	}
	if code := client.CodeOf(err); code != "" {
		return view.Line("andon: %s (%s)", err, code)
	}
	if ctx.Err() != nil && errors.Is(err, ctx.Err()) {
		return "andon: interrupted\n"
	}
	return view.Line("andon: %s", err)
}
