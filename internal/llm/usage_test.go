package llm_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/llm"
	"github.com/andon/andon/internal/llm/llmtest"
)

// used takes a negative count as unknown.
func used(input, cached, output int64) domain.Usage {
	known := func(n int64) *int64 {
		if n < 0 {
			return nil
		}
		return &n
	}
	return domain.Usage{InputTokens: known(input), CachedInputTokens: known(cached), OutputTokens: known(output)}
}

func TestUsageThatCannotBeTrustedIsUnknown(t *testing.T) {
	t.Parallel()
	eachFormat(t, func(t *testing.T, f *fixture) {
		output := llmtest.Output(answer)
		require.Equal(t, used(100, -1, 20), f.ask(output).Usage, "an unpriced model still counts tokens")

		f.spec.Price = &llm.Price{Input: 1, Output: 1}
		for _, sent := range []llmtest.Answer{output.WithoutUsage(), output.WithUsage(-1, -5), output.WithUsage(1e15, 1e15), output.WithUsage(0, 0)} {
			reply := f.ask(sent)
			require.Equal(t, llm.Output, reply.Kind)
			require.Zero(t, reply.Usage)
		}
	})
}

func TestInputIncludesCachedTokens(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		api   llm.API
		usage string
		want  domain.Usage
	}{
		{llm.OpenAIResponses, `{"input_tokens":100,"input_tokens_details":{"cached_tokens":60},"output_tokens":5}`, used(100, 60, 5)},
		{llm.OpenAIResponses, `{"input_tokens":100,"input_tokens_details":{"cached_tokens":101},"output_tokens":"5"}`, used(100, -1, -1)},
		{llm.OpenAIChat, `{"prompt_tokens":100,"prompt_tokens_details":{"cached_tokens":60},"completion_tokens":5}`, used(100, 60, 5)},
		{llm.OpenAIChat, `{"prompt_tokens":100,"completion_tokens":5,"total_tokens":150}`, used(100, -1, 50)},
		{llm.Anthropic, `{"input_tokens":10,"cache_read_input_tokens":60,"cache_creation_input_tokens":30,"output_tokens":5}`, used(100, 60, 5)},
		{llm.Anthropic, `{"input_tokens":10,"cache_read_input_tokens":-60,"output_tokens":5}`, used(-1, -1, 5)},
	} {
		require.Equal(t, c.want, setup(t, c.api, false).ask(whole(`{"usage":`+c.usage+`}`)).Usage, c.usage)
	}
}

func TestCost(t *testing.T) {
	t.Parallel()
	price := &llm.Price{Input: 1_250_000_000, CachedInput: 125_000_000, Output: 10_000_000_000}
	require.Equal(t, "0.0018", price.Cost(used(1000, 400, 100)).String())
	require.Equal(t, "0.00225", price.Cost(used(1000, -1, 100)).String())
	require.EqualValues(t, 1, *(&llm.Price{Input: 1}).Cost(used(1, 0, 0)), "it rounds up")
	require.EqualValues(t, int64(math.MaxInt64), *price.Cost(used(math.MaxInt64, 0, math.MaxInt64)))
	require.Nil(t, price.Cost(used(1000, 0, -1)))
	require.Nil(t, (*llm.Price)(nil).Cost(used(1000, 0, 100)))
}
