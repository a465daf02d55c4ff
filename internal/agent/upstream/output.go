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
	"github.com/tidwall/gjson"
)

// quotedGrace is how long a result at the end of a log line gives way to one on a line of its own.
const quotedGrace = time.Second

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
func messagesOf(output io.ReadCloser, log io.Writer) *filtered {
	return filterLines(output, func(to io.Writer, line []byte) {
		line = bytes.TrimSpace(line)
		whole := slices.Concat(line, []byte("\n"))
		if isMessage(line) {
			_, _ = to.Write(whole) // It fails once nobody reads.
			return
		}
		if start := resultAtEnd(line); start > 0 {
			// Either the server logged something without ending the line, or its log quotes a message.
			// A call takes the first answer that it gets, so a real one beats a quoted one.
			result := whole[start:]
			time.AfterFunc(quotedGrace, func() { _, _ = to.Write(result) })
			whole = slices.Concat(line[:start], []byte("\n"))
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

// resultAtEnd returns where a response with a result starts, if one ends the line, and otherwise 0.
func resultAtEnd(line []byte) int {
	for _, opening := range []string{`{"jsonrpc"`, `{"result"`, `{"id"`} {
		if start := bytes.Index(line, []byte(opening)); start > 0 && isMessage(line[start:]) && gjson.GetBytes(line[start:], "result").Exists() {
			return start
		}
	}
	return 0
}
