package realmodel_test

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/andon/andon/internal/llm"
	"github.com/andon/andon/internal/llm/prompt"
	"github.com/andon/andon/internal/llm/sdk"
	. "github.com/andon/andon/internal/test/servertest"
)

type digest = [sha256.Size]byte

// samples make one line of each kind of text that a brief may hold, from a number and its hash.
var samples = map[string]func(n int, hash digest) string{
	"English": func(int, digest) string { return "The supplier has sent the same invoice again, with a reminder." },
	"German": func(int, digest) string {
		return "Der Lieferant hat dieselbe Rechnung erneut geschickt, mit einer Mahnung."
	},
	"Chinese": func(int, digest) string { return "供应商再次发送了同一张发票，并附有催款通知。" },
	"code": func(n int, _ digest) string {
		return fmt.Sprintf("\tif err := pay(ctx, invoices[%d]); err != nil {\n\t\treturn err\n\t}", n)
	},
	"figures": func(n int, hash digest) string { return fmt.Sprintf("2030-01-07,%d,%d.%d", n, hash[0], hash[1]) },
	"log": func(n int, hash digest) string {
		return fmt.Sprintf("09:00:%02d ERROR request %x timed out", n%60, hash[:8])
	},
	"hashes": func(_ int, hash digest) string { return fmt.Sprintf("%x", hash) },
	"base64": func(_ int, hash digest) string { return base64.StdEncoding.EncodeToString(hash[:]) },
}

// tryTokens fits more of each kind of text than the context holds, and has the server count what is left.
//
// With SmolLM2 and a limit of 3,896 tokens, the estimate and the server's count were:
//
//	English  3,366  2,159    a log    3,387  3,107
//	German   3,742  3,396    hashes   3,514  3,268
//	Chinese  3,594  3,322    figures  3,115  3,123
//	code     3,798  3,479    base64   3,218  3,606
func tryTokens(t *testing.T, server string) {
	for kind, line := range samples {
		var text strings.Builder
		for n := range 2000 {
			fmt.Fprintln(&text, line(n, sha256.Sum256(fmt.Append(nil, n))))
		}
		brief := []prompt.Line{prompt.Fact(prompt.Gist, text.String(), "failure message")}
		input := prompt.Prompt{Role: prompt.Supervisor, Brief: brief, Schema: prompt.Text()}.Fit(inputTokens)
		whole := post(t, server+"/apply-template", object{"messages": []object{{"role": "system", "content": input.System}, {"role": "user", "content": input.Brief}}})
		counted := post(t, server+"/tokenize", object{"content": whole.Get("prompt").Str}).Get("tokens.#").Int()
		t.Logf("%s: estimated %d tokens, counted %d", kind, input.Tokens, counted)
		assert.LessOrEqual(t, counted, int64(inputTokens), kind)
	}

	catalog := llm.NewCatalog(configFor(server), sdk.Official{}, func(string) string { return "" })
	reply := catalog.Call(t.Context(), llm.Request{
		Model: model, Messages: []llm.Message{{Role: llm.User, Text: strings.Repeat("again ", 2*contextTokens)}}, SchemaName: "any", Schema: prompt.Text().JSON(),
	})
	require.ErrorContains(t, reply.Failure, "lower the model's maxInputTokens", "an input that overflows says how to mend it")
}

type object = map[string]any

func post(t *testing.T, address string, body object) gjson.Result {
	t.Helper()
	request := Must(http.NewRequestWithContext(t.Context(), http.MethodPost, address, bytes.NewReader(Must(json.Marshal(body))(t))))(t)
	response, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	defer func() { _ = response.Body.Close() }()
	answer := Must(io.ReadAll(response.Body))(t)
	require.Equal(t, http.StatusOK, response.StatusCode, "%s", answer)
	return gjson.ParseBytes(answer)
}
