package browser_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// payers each post to /pay in a way of their own when "Go" is clicked.
var payers = map[string]string{
	"/form":    `<form method=post action=/pay><button>Go</button></form>`,
	"/beacon":  `<button onclick="navigator.sendBeacon('/pay', 'x')">Go</button>`,
	"/frame":   `<iframe name=i></iframe><form method=post action=/pay target=i><button>Go</button></form>`,
	"/leaving": `<button onclick="fetch('/pay', {method: 'POST', keepalive: true}); location = '/form'">Go</button>`,
}

func TestAWriteLeavesOnlyDuringAnActionThatMayWriteAndDecidesItsOutcome(t *testing.T) {
	t.Parallel()
	v := newVisit(t)
	v.mux.HandleFunc("/pay", func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "late", http.StatusGatewayTimeout) })
	for path, html := range payers {
		v.serve(path, html)
	}
	for path := range payers {
		before := len(v.posted())
		v.mayWrite = false
		v.open(path)
		v.do("click", "Go", "")
		require.Len(t, v.posted(), before, path)

		v.mayWrite = true
		v.open(path)
		require.Contains(t, v.act("click", v.aim("Go", "")), `UNKNOWN {"error":"the site answered POST`, path)
		require.Len(t, v.posted(), before+1, path)
	}
}

func TestAPageCannotWriteByItself(t *testing.T) {
	t.Parallel()
	v := newVisit(t)
	v.serve("/eager", `<form id=f method=post action=/pay><button>Go</button></form><script>f.submit()</script>`)
	require.Contains(t, fmt.Sprint(v.open("/eager").Page.Notes), "POST "+v.site+"/pay was blocked")

	// Its worker waits until the action that may write is over.
	over, tried := make(chan struct{}), make(chan struct{})
	v.serve("/patient", `<button onclick="new Worker('/worker.js')">Go</button>`)
	v.mux.HandleFunc("/worker.js", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/javascript")
		_, _ = io.WriteString(w, `fetch("/over").then(() => fetch("/pay", {method: "POST"})).finally(() => fetch("/tried"))`)
	})
	v.mux.HandleFunc("/over", func(http.ResponseWriter, *http.Request) { <-over })
	v.mux.HandleFunc("/tried", func(http.ResponseWriter, *http.Request) { close(tried) })
	v.open("/patient")
	v.do("click", "Go", "")
	close(over)
	<-tried
	require.Empty(t, v.posted())
}

func TestAnActionDuringWhichThePageWroteHasNotDefinitelyFailed(t *testing.T) {
	t.Parallel()
	v := newVisit(t)
	v.serve("/busy", `<button disabled>Go</button><script>
		const pay = `+"`"+`(async () => { for (;;) await fetch("${origin}/pay", {method: "POST", body: crypto.randomUUID()}).catch(() => {}) })()`+"`"+`;
		new Worker(URL.createObjectURL(new Blob([pay])))</script>`)
	v.open("/busy")
	for receipt := ""; !strings.HasPrefix(receipt, "UNKNOWN"); {
		require.Empty(t, v.posted(), receipt)
		receipt = v.act("click", v.aim("Go", ""))
		require.Contains(t, receipt, "the element is disabled")
	}
}

func TestATargetHasTheFieldsThatItsScriptOrItsComponentWouldSend(t *testing.T) {
	t.Parallel()
	v := newVisit(t)
	v.mayWrite = false
	const form, move = `<form id=f method=post><input type=hidden name=amount value=10>`, `<p><button onclick="f.amount.value = 900">Move</button>`
	for path, html := range map[string]string{
		"/button":    form + `</form><p><button onclick="f.submit()">Pay</button>` + move,
		"/link":      form + `</form><a href=# onclick="f.submit()">Pay</a>` + move,
		"/component": form + `<x-button><template shadowrootmode=open><button><slot></slot></button></template>Pay</x-button></form>` + move,
		"/field": form + `<x-input id=x><template shadowrootmode=open><input value=Ada></template></x-input><button>Pay</button></form>
			<p><button onclick="x.shadowRoot.firstChild.value = 'Eve'">Move</button>`,
	} {
		v.serve(path, html)
		v.open(path)
		pay := v.aim("Pay", "")
		v.do("click", "Move", "")
		require.Contains(t, v.act("click", pay), "has changed since it was observed", path)
		v.do("click", "Pay", "")
	}
}
