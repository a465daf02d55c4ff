package managed_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/agent/managed"
	"github.com/andon/andon/internal/base/secret/secrettest"
	"github.com/andon/andon/internal/llm/llmtest"
	. "github.com/andon/andon/internal/test/servertest"
)

func TestTypedPasswordsReachTheSiteAndNotTheRecord(t *testing.T) {
	eachBrowsing(t, func(t *testing.T, o *office, site *billing) {
		// The first is in the task, and the model makes up the second.
		given, madeUp, received := secrettest.Password(), "plain old words", make(chan string, 1)
		site.mux.HandleFunc("GET /account", func(w http.ResponseWriter, _ *http.Request) {
			_, _ = fmt.Fprint(w, `<!doctype html><form method=post action=/account><input type=password name=a><input type=password name=b><button>Pay</button></form>`)
		})
		site.mux.HandleFunc("POST /account", func(w http.ResponseWriter, r *http.Request) {
			received <- r.FormValue("a") + "," + r.FormValue("b")
			_, _ = fmt.Fprintf(w, "<!doctype html>It was %s and is now %s.", r.FormValue("a"), r.FormValue("b"))
		})
		o.model.Always(func(call llmtest.Call) llmtest.Answer {
			mask := regexp.MustCompile(`\[secret:[^]]+\]`).FindString(call.Messages[0].Text)
			return []llmtest.Answer{
				site.opens("/account"), proposes(`type {"element":1,"text":"` + mask + `"}`), proposes(`type {"element":2,"text":"` + madeUp + `"}`),
				proposes(`click {"element":3}`), proposes(`click {"element":3}`), proposes(`read {}`), finishes(),
			}[len(o.model.Calls())-1]
		})
		wait := o.background(func(ctx context.Context) error {
			_, err := managed.Do(ctx, o.config, managed.Task{Policy: "browsing", Text: "Change the password " + given})
			return err
		})
		held := o.stops("APPROVAL_REQUIRED NOT_DISPATCHED")
		o.approve(held)
		require.NoError(t, wait())
		require.Equal(t, given+","+madeUp, <-received)
		require.Contains(t, o.lastBrief(), "It was [secret:")

		evidence := Must(o.RunEvidence(t.Context(), held.ID, client.EvidenceOptions{Disclose: true}))(t)
		record := string(Must(json.Marshal(evidence.Disclosures))(t))
		require.Contains(t, record, `\"action\":\"type\"`)
		for _, call := range o.model.Calls() {
			record += string(call.Body)
		}
		require.NotRegexp(t, given+"|"+madeUp, record)
	})
}
