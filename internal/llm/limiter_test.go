package llm_test

import (
	"context"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/llm"
	"github.com/andon/andon/internal/llm/sdk"
)

const judge = "acme/judge"

// limited returns a catalog whose provider answers 429 with the header that throttle is given.
func limited(t *testing.T, slots int) (catalog *llm.Catalog, throttle func(name, value string)) {
	t.Helper()
	provider := llm.Provider{API: llm.OpenAIChat, BaseURL: "http://acme.example", MaxConcurrent: slots}
	catalog = llm.NewCatalog(llm.Config{Providers: map[string]llm.Provider{"acme": provider, "other": provider}}, sdk.Official{}, func(string) string { return "" })
	return catalog, func(name, value string) {
		catalog.SetTransport("acme", func(*http.Request) (*http.Response, error) {
			return &http.Response{StatusCode: http.StatusTooManyRequests, Header: http.Header{name: {value}}, Body: http.NoBody}, nil
		})
		reply := catalog.Call(t.Context(), llm.Request{Model: judge, Messages: []llm.Message{{Role: llm.User}}, SchemaName: "s", Schema: []byte("{}")})
		require.ErrorContains(t, reply.Failure, "HTTP 429")
	}
}

// waited returns how long, on the fake clock, a slot took to get.
func waited(t *testing.T, catalog *llm.Catalog, model string) time.Duration {
	t.Helper()
	start := time.Now()
	release, err := catalog.Acquire(t.Context(), model)
	require.NoError(t, err)
	release()
	return time.Since(start)
}

func TestAThousandCallersShareTheSlots(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		catalog, _ := limited(t, 3)
		var admitted atomic.Int64
		finish := make(chan struct{})
		for range 1000 {
			go func() {
				if release, err := catalog.Acquire(t.Context(), judge); err == nil {
					admitted.Add(1)
					<-finish
					release()
					release()
				}
			}()
		}
		for finished := range 1000 {
			synctest.Wait()
			require.EqualValues(t, min(finished+3, 1000), admitted.Load())
			require.Zero(t, waited(t, catalog, "other/judge"))
			finish <- struct{}{}
		}
	})
}

func TestRetryAfterHoldsBackOneProvider(t *testing.T) {
	t.Parallel()
	for header, want := range map[string]time.Duration{
		"Retry-After: 30":                            30 * time.Second,
		"Retry-After: 120":                           2 * time.Minute,
		"Retry-After-Ms: 1500":                       1500 * time.Millisecond,
		"Retry-After: Sat, 01 Jan 2000 00:01:00 GMT": time.Minute, // The fake clock starts that midnight.
		"Retry-After: -5":                            0,
		"Retry-After: NaN":                           0,
		"Retry-After: soon":                          0,
	} {
		synctest.Test(t, func(t *testing.T) {
			catalog, throttle := limited(t, 1)
			name, value, _ := strings.Cut(header, ": ")
			throttle(name, value)
			throttle("Retry-After", "0")
			require.Zero(t, waited(t, catalog, "other/judge"))
			require.Equal(t, want, waited(t, catalog, judge), header)
		})
	}
}

func TestALongRetryAfterFailsAtOnceAndEndsWithinAnHour(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		catalog, throttle := limited(t, 1)
		throttle("Retry-After", "1e300")
		_, err := catalog.Acquire(t.Context(), judge)
		require.Equal(t, &llm.Failure{Class: llm.Retryable, Message: `the provider "acme" has asked for no calls in the next 1h`}, err)
		<-time.After(59 * time.Minute)
		require.Equal(t, time.Minute, waited(t, catalog, judge))
	})
}

func TestAWaitingCallerHeedsALaterRetryAfterAndItsContext(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		catalog, throttle := limited(t, 1)
		release, err := catalog.Acquire(t.Context(), judge)
		require.NoError(t, err)
		ended := make(chan error)
		wait := func(patience time.Duration) {
			ctx, cancel := context.WithTimeout(t.Context(), patience)
			defer cancel()
			_, err := catalog.Acquire(ctx, judge)
			ended <- err
		}
		go wait(time.Second)
		go wait(11 * time.Second)
		require.ErrorIs(t, <-ended, context.DeadlineExceeded)

		throttle("Retry-After", "30")
		release()
		require.ErrorIs(t, <-ended, context.DeadlineExceeded)
		require.Equal(t, 20*time.Second, waited(t, catalog, judge))
	})
}
