package client

import (
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
)

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

func TestAnAttemptWaitsForASlowGuardianAndIsResentIfItsConnectionThenBreaks(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		api, err := New("http://127.0.0.1:7700", "token")
		require.NoError(t, err)
		var cutShort []bool
		api.api.http.Transport = roundTripper(func(r *http.Request) (*http.Response, error) {
			if cutShort == nil {
				time.Sleep(10 * time.Minute) // The clock is synctest's.
				cutShort = append(cutShort, r.Context().Err() != nil)
				return nil, io.ErrUnexpectedEOF
			}
			const permitted = `{"verdict": "PERMITTED", "permit": {"id": "p", "claimed": true}, "startWithinMs": 60000}`
			return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(strings.NewReader(permitted))}, nil
		})
		claim, err := api.Executor(ExecutorConfig{RunID: "r", Credential: "c"}).Claim(t.Context(), ProposalInput{Action: Action{Name: "pay"}})
		require.NoError(t, err)
		require.Equal(t, "p", claim.PermitID)
		require.Equal(t, []bool{false}, cutShort)
	})
}
