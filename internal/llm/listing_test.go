package llm_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/llm"
	"github.com/andon/andon/internal/llm/sdk"
)

func TestAListingHasTheContextSizesThatItsProviderGives(t *testing.T) {
	t.Parallel()
	for models, want := range map[string]int{
		`[{"id":"any.gguf","meta":{"n_ctx":4096,"n_ctx_train":8192}}]`:      4096,
		`[{"id":"big","max_model_len":9000},{"id":"m","max_model_len":16}]`: 16,
		`[{"id":"big"},{"id":"m","context_length":32}]`:                     32,
		`[{"id":"big","context_length":32},{"id":"bigger"}]`:                0,
		`[{"id":"m","context_length":-1}]`:                                  0,
		`null`:                                                              0,
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "application/json")
			_, _ = io.WriteString(w, `{"object":"list","data":`+models+`}`)
		}))
		t.Cleanup(server.Close)
		config := llm.Config{Providers: map[string]llm.Provider{"local": {API: llm.OpenAIChat, BaseURL: server.URL}}}
		listing, err := llm.NewCatalog(config, sdk.Official{}, func(string) string { return "" }).List(t.Context(), "local")
		require.NoError(t, err)
		require.Equal(t, want, listing.ContextOf("m"), models)
	}
}
