package inference

import (
	"errors"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/base/plaintext"
)

// Decode reads a model's output as exactly one JSON object. Its error is fit to show the model.
func Decode[Reply any](output string) (Reply, error) {
	var reply Reply
	err := json.Unmarshal([]byte(output), &reply)
	mismatch, wellFormed := errors.AsType[*json.SemanticError](err)
	switch {
	case err == nil:
		return reply, nil
	case wellFormed && mismatch.JSONPointer != "":
		return reply, fmt.Errorf("%s has the wrong type", domain.Excerpt(strings.TrimPrefix(string(mismatch.JSONPointer), "/")))
	default:
		return reply, errors.New("it is not one valid JSON object")
	}
}

// maxWordsBytes bounds what a model's reason or guidance can add to later briefs and to the database.
const maxWordsBytes = 8000

// Words returns text that a model wrote, cut to a length worth keeping.
func Words(text string) string { return plaintext.Abridge(text, maxWordsBytes) }
