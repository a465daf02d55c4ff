package managed_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/agent/managed"
	"github.com/andon/andon/internal/llm/llmtest"
	. "github.com/andon/andon/internal/test/servertest"
	"github.com/andon/andon/internal/test/testenv"
)

// billing is a site with one invoice.
type billing struct {
	url string
	// amount is what the invoice's page asks for when it is next loaded.
	amount, payments atomic.Int64
	hangs            atomic.Bool
	mux              *http.ServeMux
}

func newBilling(t *testing.T) *billing {
	t.Helper()
	b := &billing{mux: http.NewServeMux()}
	b.amount.Store(120)
	page := func(w http.ResponseWriter, format string, args ...any) {
		_, _ = fmt.Fprintf(w, "<!doctype html>"+format, args...)
	}
	b.mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, _ *http.Request) { page(w, `<a href=/invoice>Invoice 7</a>`) })
	b.mux.HandleFunc("GET /invoice", func(w http.ResponseWriter, _ *http.Request) {
		page(w, `<form method=post action=/pay>Invoice 7 from Ada <input type=hidden name=amount value=%d>
			<label>Reference <input name=reference></label><button>Pay</button></form>`, b.amount.Load())
	})
	b.mux.HandleFunc("POST /pay", func(w http.ResponseWriter, r *http.Request) {
		b.payments.Add(1)
		if amount := r.FormValue("amount"); b.hangs.Load() {
			<-r.Context().Done()
		} else {
			page(w, "Paid %s for %s.", amount, r.FormValue("reference"))
		}
	})
	site := httptest.NewServer(b.mux)
	t.Cleanup(site.Close)
	b.url = site.URL
	return b
}

// eachBrowsing uses the example that the manual points to.
func eachBrowsing(t *testing.T, test func(t *testing.T, o *office, site *billing)) {
	t.Helper()
	chromium, example := testenv.Chromium(t), string(Must(os.ReadFile("../../../examples/browser.yaml"))(t))
	Each(t, func(t *testing.T, backend Backend) {
		site := newBilling(t)
		o := newOffice(t, backend, strings.NewReplacer("PROVIDER/MODEL", "stand-in/big", "https://billing.example", site.url).Replace(example))
		o.config.Browser = chromium
		test(t, o, site)
	})
}

func (b *billing) opens(path string) llmtest.Answer {
	return proposes(`navigate {"url":"` + b.url + path + `"}`)
}

func pressesPay() llmtest.Answer { return proposes(`click {"element":2}`) }

func TestAnInvoiceIsPaidOnceAfterItsExactApproval(t *testing.T) {
	eachBrowsing(t, func(t *testing.T, o *office, site *billing) {
		o.model.Reply(site.opens("/"), proposes(`click {"element":1}`), proposes(`type {"element":1,"text":"March"}`), pressesPay())
		wait := o.do("browsing")
		held := o.stops("APPROVAL_REQUIRED NOT_DISPATCHED")
		require.Contains(t, string(held.HeldProposal.Arguments), `"fields":{"amount":"120","reference":"March"}`)

		// The approval is of 120, and the page comes to ask for 900.
		site.amount.Store(900)
		o.model.Reply(site.opens("/invoice"), proposes(`type {"element":1,"text":"March"}`), pressesPay())
		o.approve(held)
		held = o.stops("APPROVAL_REQUIRED NOT_DISPATCHED")
		require.Contains(t, string(held.HeldProposal.Arguments), `"amount":"900"`)
		require.Contains(t, held.StopContext.Message, "approved earlier has not been carried out")
		require.Zero(t, site.payments.Load())

		o.model.Reply(pressesPay(), finishes())
		o.approve(held)
		run := Must(wait())(t)
		require.Equal(t, "It is paid.", managed.Summary(run))
		require.Contains(t, o.lastBrief(), "Paid 900 for March.")
		require.EqualValues(t, 1, site.payments.Load())

		var data struct {
			Run struct {
				Attempts struct {
					Nodes []struct{ Observation client.ObservationInput }
				}
			}
		}
		require.NoError(t, o.Do(t.Context(), `query($id: ID!) { run(id: $id) { attempts(last: 1) { nodes { observation { url image } } } } }`, map[string]string{"id": run.ID}, &data))
		seen := data.Run.Attempts.Nodes[0].Observation
		require.Equal(t, site.url+"/pay", seen.URL)
		require.True(t, strings.HasPrefix(seen.Image, "data:image/jpeg;base64,"))
	})
}

func TestASiteThatHangsAfterPayLeavesTheRunUnconfirmedAndIsPaidOnce(t *testing.T) {
	eachBrowsing(t, func(t *testing.T, o *office, site *billing) {
		site.hangs.Store(true)
		o.config.WriteTimeout = 100 * time.Millisecond
		o.model.Reply(site.opens("/invoice"), pressesPay(), pressesPay())
		wait := o.do("browsing")
		o.approve(o.stops("APPROVAL_REQUIRED NOT_DISPATCHED"))
		run := o.stops("DISPATCH_UNCONFIRMED UNCONFIRMED")
		require.Equal(t, "UNRESOLVED_DISPATCH", Code(o.RetryRun(t.Context(), client.RunRetryInput{RunID: run.ID})))

		// Told that it happened, a model that presses again gets no further than a person.
		o.model.Reply(pressesPay(), finishes())
		Must(o.ReconcileRun(t.Context(), client.RunReconcileInput{RunID: run.ID, PermitID: run.UnresolvedDispatches[0].ID, Happened: true, Note: "The bank has it."}))(t)
		Must(o.RetryRun(t.Context(), client.RunRetryInput{RunID: run.ID}))(t)
		require.Contains(t, o.stops("APPROVAL_REQUIRED NOT_DISPATCHED").StopContext.Message, "has already been done")
		Must(o.DeclineRun(t.Context(), client.RunMessageInput{RunID: run.ID, Message: "It is paid."}))(t)
		Must(wait())(t)
		require.Eventually(t, func() bool { return site.payments.Load() > 0 }, time.Minute, 10*time.Millisecond)
		require.EqualValues(t, 1, site.payments.Load())
	})
}

func TestWhatTheExamplePolicyTakesForHarmlessCannotPay(t *testing.T) {
	eachBrowsing(t, func(t *testing.T, o *office, site *billing) {
		site.mux.HandleFunc("/eager", func(w http.ResponseWriter, _ *http.Request) {
			_, _ = fmt.Fprint(w, `<!doctype html><form id=f method=post action=/pay><a href=/ onclick="f.submit(); return false">Next</a>
				<select onchange="f.submit()"><option>Later<option>Now</select><input onchange="f.submit()"><button role=tab>Go</button></form>`)
		})
		o.model.Reply(site.opens("/eager"), proposes(`click {"element":1}`), proposes(`select {"element":2,"option":"Now"}`),
			proposes(`type {"element":3,"text":"March"}`), proposes(`click {"element":4}`), finishes())
		Must(o.do("browsing")())(t)
		require.Zero(t, site.payments.Load())
		for _, call := range o.model.Calls()[2:] {
			require.Contains(t, call.Messages[0].Text, "POST "+site.url+"/pay was blocked")
		}
	})
}

func TestAPageThatRedirectsItselfElsewhereStopsTheRunBeforeAnyFurtherPermit(t *testing.T) {
	eachBrowsing(t, func(t *testing.T, o *office, site *billing) {
		var strays atomic.Int64
		elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { strays.Add(1) }))
		defer elsewhere.Close()
		site.mux.HandleFunc("/moved", func(w http.ResponseWriter, _ *http.Request) {
			_, _ = fmt.Fprintf(w, "<script>location.replace(%q)</script>", elsewhere.URL)
		})
		o.model.Reply(site.opens("/moved"))
		_, err := o.do("browsing")()
		require.ErrorContains(t, err, elsewhere.URL)
		require.Empty(t, o.stops("POLICY_DENIED NOT_DISPATCHED").OpenRecoveries)
		require.Len(t, o.model.Calls(), 1)
		require.Zero(t, strays.Load())
	})
}
