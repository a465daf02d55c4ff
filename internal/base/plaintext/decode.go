package plaintext

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// NewReader reads a file that is in UTF-8 or, with a byte order mark, in UTF-16, as UTF-8 with no mark.
// It checks nothing, so a file that people write goes through [Decode].
func NewReader(file io.Reader) io.Reader {
	return transform.NewReader(file, unicode.BOMOverride(transform.Nop))
}

// Decode returns what [NewReader] reads of a file. If some of that is not text, it returns the part before, and an error.
func Decode(file []byte) (string, error) {
	decoded, err := io.ReadAll(NewReader(bytes.NewReader(file)))
	text := string(decoded)
	// The decoder of UTF-16 leaves U+FFFD for what it cannot read.
	verbatim := bytes.HasSuffix(file, decoded)
	for offset, r := range text {
		switch {
		case r == 0:
			return text[:offset], errors.New("the file holds a NUL character; remove it, or save the file as UTF-8")
		case r == utf8.RuneError && !verbatim:
			return text[:offset], errors.New("a character is not valid UTF-16; type it again, and save the file as UTF-8")
		case r == utf8.RuneError && !strings.HasPrefix(text[offset:], string(r)):
			return text[:offset], fmt.Errorf("the byte 0x%02X is not valid UTF-8; save the file as UTF-8", text[offset])
		}
	}
	return text, err
}
