package secret

import (
	"bytes"
	"io"
	"strings"
)

const (
	// maxHeldBytes of a line are held back before a part of it is passed on.
	maxHeldBytes = 4 * maxShapeBytes
	// maxLeadBytes is more than stands between a secret and the name that gives it away.
	maxLeadBytes = 512
)

// Writer masks a stream, however it is divided into writes. It passes on a line at a time, and
// a very long line in parts. It is for one goroutine.
type Writer struct {
	masker *Masker
	to     io.Writer
	held   []byte
	// keyLines is how many more lines may pass before the next line of a private key.
	keyLines int
	inKey    bool
}

// keyHeaderLines leaves room for the headers of an encrypted key.
const keyHeaderLines = 5

// Writer returns a writer to another. Close it to pass on an unfinished last line.
func (m *Masker) Writer(to io.Writer) *Writer { return &Writer{masker: m, to: to} }

// KeyProgress says how far the stream is into a private key, and is 0 outside one.
func (w *Writer) KeyProgress() int {
	if w.inKey && w.keyLines > 0 {
		return keyHeaderLines + 1
	}
	return w.keyLines
}

// SetKeyProgress has the writer go on with a stream that another left at the end of a line.
func (w *Writer) SetKeyProgress(progress int) {
	w.keyLines, w.inKey = min(progress, keyHeaderLines), progress > keyHeaderLines
}

func (w *Writer) Write(data []byte) (int, error) {
	for line := range bytes.Lines(data) {
		w.held = append(w.held, line...)
		if whole := bytes.HasSuffix(line, []byte("\n")); whole || len(w.held) > maxHeldBytes {
			if err := w.pass(whole); err != nil {
				return 0, err
			}
		}
	}
	return len(data), nil
}

// Close passes on what is held. It does not close the other writer.
func (w *Writer) Close() error {
	if len(w.held) == 0 {
		return nil
	}
	return w.pass(true)
}

func (w *Writer) pass(whole bool) error {
	text := string(w.held)
	found, cut := apart(append(w.masker.find(text, anyValue), w.keyLine(text)...), nil), len(text)
	if !whole {
		// The end stays behind, since a secret may have begun there.
		cut -= maxShapeBytes
		reach, count := cut+maxLeadBytes, 0
		for ; count < len(found) && found[count].start < reach; count++ {
			cut = max(cut, found[count].end)
		}
		found = found[:count]
	}
	w.held = append(w.held[:0], text[cut:]...)
	_, err := io.WriteString(w.to, w.masker.cover(text[:cut], found))
	return err
}

// keyLine finds what a line holds of a private key whose header came in an earlier one.
func (w *Writer) keyLine(line string) (found []span) {
	if w.keyLines > 0 {
		found = keyBody(line, 0, w.inKey)
	}
	switch w.inKey = len(found) > 0; {
	case strings.Contains(line, "-----END"):
		w.keyLines = 0
	case w.inKey || strings.Contains(line, "PRIVATE KEY") && keyHeader().MatchString(line):
		w.keyLines = keyHeaderLines
	case w.keyLines > 0:
		w.keyLines--
	}
	return found
}
