package upstream

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"slices"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	// quotedGrace is how long a request still waits for its answer, once one has been seen at the end of a log line.
	quotedGrace = 5 * time.Second
	// codeDoubted marks the error that it then gets. No server is known to use it.
	codeDoubted = -47001
	whyDoubted  = "the only answer came at the end of a log line on the server's standard output, where it may be a quotation; " +
		"have the server log to standard error"
)

// filtered is a stream that is rewritten a line at a time.
type filtered struct {
	*io.PipeReader
	source io.Closer
	// done is closed once the last line has been dealt with.
	done chan struct{}
}

// filterLines gives each line of source, with its ending, to pass, which writes what is to be read in its place.
func filterLines(source io.ReadCloser, pass func(to io.Writer, line []byte)) *filtered {
	reader, writer := io.Pipe()
	f := &filtered{PipeReader: reader, source: source, done: make(chan struct{})}
	go func() {
		defer close(f.done)
		lines := bufio.NewScanner(source)
		lines.Buffer(nil, mcp.DefaultMaxLineLength)
		lines.Split(splitAfterLine)
		for lines.Scan() {
			pass(writer, lines.Bytes())
		}
		writer.CloseWithError(lines.Err())
	}()
	return f
}

func splitAfterLine(data []byte, atEOF bool) (advance int, line []byte, err error) {
	advance, _, err = bufio.ScanLines(data, atEOF)
	if advance > 0 {
		line = data[:advance]
	}
	return advance, line, err
}

// Close implements [io.Closer].
func (f *filtered) Close() error {
	_ = f.PipeReader.Close() // It cannot fail.
	return f.source.Close()
}

// messagesOf passes on the messages in a server's standard output, and writes its other lines to log.
func messagesOf(output io.ReadCloser, log io.Writer, grace time.Duration) *filtered {
	return filterLines(output, func(to io.Writer, line []byte) {
		line = bytes.TrimSpace(line)
		whole := slices.Concat(line, []byte("\n"))
		if isMessage(line) {
			_, _ = to.Write(whole) // It fails once nobody reads.
			return
		}
		if standIn := doubted(line); standIn != nil {
			// Either the server logged something without ending the line, or its log quotes a message.
			// A call takes the first answer that it gets, so one on a line of its own still counts.
			time.AfterFunc(grace, func() { _, _ = to.Write(standIn) })
		}
		if len(line) > 0 {
			_, _ = log.Write(whole)
		}
	})
}

// isMessage reports whether a line is a message or a batch of them. A log can be JSON too.
func isMessage(line []byte) bool {
	var batch []json.RawMessage
	if !bytes.HasPrefix(line, []byte("[")) {
		batch = append(batch, line)
	} else if json.Unmarshal(line, &batch) != nil {
		return false
	}
	return len(batch) > 0 && !slices.ContainsFunc(batch, func(message json.RawMessage) bool {
		_, err := jsonrpc.DecodeMessage(message)
		return err != nil || !json.Valid(message)
	})
}

// doubted returns the error that stands in for a response at the end of a log line, or nil if the line has none.
func doubted(line []byte) []byte {
	message, _ := jsonrpc.DecodeMessage(objectAtEnd(line)) // Most lines have none.
	response, ok := message.(*jsonrpc.Response)
	if !ok {
		return nil
	}
	standIn, err := jsonrpc.EncodeMessage(&jsonrpc.Response{ID: response.ID, Error: &jsonrpc.Error{Code: codeDoubted, Message: whyDoubted}})
	if err != nil {
		return nil
	}
	return append(standIn, '\n')
}

// objectAtEnd returns the end of a line from the brace that matches its last, or nil.
func objectAtEnd(line []byte) []byte {
	depth, inString := 0, false
	for i, char := range slices.Backward(line) {
		switch {
		case char == '"':
			if backslashes := i - len(bytes.TrimRight(line[:i], `\`)); backslashes%2 == 0 {
				inString = !inString
			}
		case char == '}' && !inString:
			depth++
		case char == '{' && !inString:
			if depth--; depth == 0 {
				return line[i:]
			}
		}
		if depth <= 0 {
			break
		}
	}
	return nil
}
