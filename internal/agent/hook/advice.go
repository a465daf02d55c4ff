package hook

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/andon/andon/internal/agent/wall"
)

// adviceTailBytes is how much of the end of each output is read. That is where errors stand.
const adviceTailBytes = 8 << 10

// wallAdvice returns what a contained agent should know about the errors of the call that has
// just ended. The worker words it, and logs it too. Advice that cannot be had costs nothing.
func (c *call) wallAdvice(ctx context.Context) string {
	if !c.Contained {
		return ""
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.ServerURL+wall.AdvicePath, strings.NewReader(c.event.errorText()))
	if err != nil {
		return ""
	}
	answer, err := http.DefaultClient.Do(request)
	if err != nil {
		return ""
	}
	defer func() { _ = answer.Body.Close() }()
	advice, err := io.ReadAll(answer.Body)
	if err != nil || answer.StatusCode != http.StatusOK {
		return ""
	}
	return string(advice)
}

// errorText is what may hold an error: a command's output, but not a file that was read.
func (e event) errorText() string {
	texts := []string{e.Error}
	var input struct {
		Command jsontext.Value `json:"command"`
	}
	if json.Unmarshal(e.Input, &input) == nil && input.Command != nil {
		tokens := jsontext.NewDecoder(bytes.NewReader(e.Response), jsontext.AllowInvalidUTF8(true))
		for token, err := tokens.ReadToken(); err == nil; token, err = tokens.ReadToken() {
			texts = append(texts, token.String())
		}
	}
	for i, text := range texts {
		texts[i] = text[max(0, len(text)-adviceTailBytes):]
	}
	return strings.Join(texts, "\n")
}
