package policy

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/andon/andon/internal/base/document"
	"github.com/andon/andon/internal/base/fault"
)

const (
	// maxExact is where a double stops holding every integer.
	maxExact = 1 << 53
	// maxDigits significant digits tell any two doubles apart.
	maxDigits = 17
	// maxNesting keeps arguments well inside what JSON readers accept, in whatever envelope.
	maxNesting = 100
)

// Proposal is an action whose arguments can be digested exactly.
type Proposal struct {
	Action string
	// Arguments are in the canonical form of RFC 8785.
	Arguments json.RawMessage
	// Digest is the SHA-256 of [Proposal.Canonical], in lower-case hex.
	Digest string
}

// NewProposal digests an action. Absent or null arguments mean {}. It refuses what the canonical
// form would change the meaning of, since two different actions could then share a digest.
func NewProposal(action string, arguments json.RawMessage) (Proposal, error) {
	if !utf8.ValidString(action) || !document.IsLabel(action) {
		return Proposal{}, invalidProposal("action", document.NotLabel)
	}
	canonical := jsontext.Value(bytes.Clone(arguments))
	if isAbsent(arguments) {
		canonical = jsontext.Value("{}")
	}
	if err := checkExact(canonical); err != nil {
		return Proposal{}, err
	}
	if err := canonical.Canonicalize(); err != nil {
		return Proposal{}, malformed(err)
	}
	proposal := Proposal{Action: action, Arguments: json.RawMessage(canonical)}
	sum := sha256.Sum256([]byte(proposal.Canonical()))
	proposal.Digest = hex.EncodeToString(sum[:])
	return proposal, nil
}

// Canonical returns the RFC 8785 form of {"action":…,"arguments":…}: the text that Digest is of.
func (p Proposal) Canonical() string {
	// Only broken Unicode fails, and NewProposal refuses that.
	action, _ := jsontext.AppendQuote(nil, p.Action)
	return `{"action":` + string(action) + `,"arguments":` + string(p.Arguments) + "}"
}

func isAbsent(value json.RawMessage) bool {
	value = bytes.Trim(value, " \t\r\n")
	return len(value) == 0 || string(value) == "null"
}

// checkExact reads the first value. The decoder itself refuses duplicate keys and broken Unicode.
func checkExact(arguments jsontext.Value) error {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(arguments))
	for {
		token, err := decoder.ReadToken()
		if err != nil {
			return malformed(err)
		}
		if token.Kind() == '0' {
			if problem := inexact(token.String()); problem != "" {
				return invalidProposal(place(decoder.StackPointer()), problem+"; send it as a string")
			}
		}
		switch depth := decoder.StackDepth(); {
		case depth == 0:
			return nil
		case depth > maxNesting:
			return invalidProposal("arguments", fmt.Sprintf("nested more than %d levels deep", maxNesting))
		}
	}
}

// inexact says why a double cannot stand for a JSON number, and is empty if it can.
func inexact(number string) string {
	value, err := strconv.ParseFloat(number, 64)
	digits := significant(number)
	switch {
	case err != nil || math.Abs(value) > maxExact:
		return "the number is past 2^53, where not every integer can be carried exactly"
	case value == 0 && digits != "":
		return "the number is too small to tell from zero"
	case digits == significant(strconv.FormatFloat(value, 'e', -1, 64)):
		return ""
	case len(digits) <= maxDigits && digits == significant(strconv.FormatFloat(value, 'e', len(digits)-1, 64)):
		return ""
	case math.Abs(value) == maxExact:
		return "the number is too near 2^53 or past it, and cannot be carried exactly"
	}
	return "the number has more digits than can be carried exactly"
}

// significant returns a number's digits, without the zeros at either end.
func significant(number string) string {
	if exponent := strings.IndexAny(number, "eE"); exponent >= 0 {
		number = number[:exponent]
	}
	return strings.Trim(strings.Replace(number, ".", "", 1), "-0")
}

func malformed(err error) error {
	syntactic, ok := errors.AsType[*jsontext.SyntacticError](err)
	switch {
	case !ok:
		return invalidProposal("arguments", fmt.Sprintf("not valid JSON: %v", err))
	case errors.Is(err, jsontext.ErrDuplicateName):
		return invalidProposal(place(syntactic.JSONPointer), "the key appears twice; send it once")
	}
	return invalidProposal(place(syntactic.JSONPointer), fmt.Sprintf("not valid JSON: %v", syntactic.Err))
}

// place names a value inside the arguments, in printable text of a bounded length.
func place(pointer jsontext.Pointer) string {
	steps := "arguments"
	for step := range pointer.Tokens() {
		if !document.IsLabel(step) {
			step = fmt.Sprintf("%.40q", step)
		}
		steps += "." + step
	}
	return fmt.Sprintf("%.200s", steps)
}

func invalidProposal(path, message string) error {
	return fault.Invalid("the proposal", []fault.Fault{{Path: path, Message: message}})
}
