package browser_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/internal/agent/browser"
)

const patience = time.Second

// awaitText observes until the page shows the text.
func (v *visit) awaitText(text string) {
	v.t.Helper()
	for deadline := time.Now().Add(time.Minute); !strings.Contains(v.seen.Text, text); v.observe() {
		require.True(v.t, time.Now().Before(deadline), "%q is not in %q", text, v.seen.Text)
	}
}

// hold serves a path that sends the start of an answer, if there is one, and never the end.
func (v *visit) hold(path, kind, start string) {
	v.mux.HandleFunc(path, func(w http.ResponseWriter, r *http.Request) {
		if start != "" {
			w.Header().Set("Content-Type", kind)
			_, _ = io.WriteString(w, start)
			_ = http.NewResponseController(w).Flush()
		}
		<-r.Context().Done()
	})
}

// The time-out is a minute, and an action that reached it would be UNKNOWN or would cut the page's connections.
func TestAPageThatIsNeverIdleHoldsUpNoAction(t *testing.T) {
	t.Parallel()
	v := newVisit(t)
	v.hold("/poll", "", "")
	v.SetPatience(patience)
	tried := make(chan struct{})
	v.mux.HandleFunc("/tried", func(http.ResponseWriter, *http.Request) { close(tried) })
	v.hold("/inbox", "", "")
	v.hold("/events", "text/event-stream", "data: hello\n\n")
	v.hold("/forever", "text/html", strings.Repeat(" ", 2000)+"<p>Ticker")
	v.hold("/socket", "", "")
	v.serve("/tick", "")
	v.serve("/pay", "Paid")
	v.serve("/start", `<iframe src=/forever></iframe><p id=out></p>
		<button onclick="repoll(); fetch('/pay', {method: 'POST', body: 'pay'}).then((r) => r.text()).then((text) => out.append(text))">Pay</button>
		<button onclick="fetch('/events', {method: 'POST', body: 'chat'})">Chat</button><script>
		let polling, cursor = 0;
		function repoll() { polling?.abort(); polling = new AbortController();
			for (const address of ["/poll?after=" + cursor++, "/inbox?id=" + crypto.randomUUID()]) fetch(address, polling).catch(() => {}) }
		repoll();
		new EventSource("/events").onerror = new WebSocket(origin.replace("http", "ws") + "/socket").onerror = () => out.append("Cut");
		setInterval(() => fetch("/tick?at=" + Date.now()), 100);
		(async () => { for (let tries = 1; ; tries++) {
			await fetch("/poll", {method: "POST", body: tries}).catch(() => new Promise((retry) => setTimeout(retry, 100)));
			if (tries == 2) fetch("/tried");
		} })();
		</script>`)
	require.Contains(t, fmt.Sprint(v.open("/start").Page.Notes), "still waiting for GET "+v.site+"/poll, and", "a query may hold a session's key")
	v.awaitText("Ticker")
	<-tried

	v.do("click", "Pay", "")
	require.NotContains(t, fmt.Sprint(v.seen.Page.Notes), "still waiting for GET "+v.site+"/poll", "a known poll is not waited for")
	require.Contains(t, v.seen.Page.Notes, "POST "+v.site+"/poll was blocked, since the page keeps sending it by itself.")
	v.awaitText("Paid")
	v.do("click", "Chat", "")
	require.Equal(t, []string{"pay", "chat"}, v.posted())
	require.NotContains(t, v.seen.Text, "Cut")
}

func TestAFormsOwnSlowRequestIsWaitedForBesideAPoll(t *testing.T) {
	t.Parallel()
	v := newVisit(t)
	v.hold("/poll", "", "")
	v.SetPatience(patience)
	// The clock is what is tested: each answer comes after the browser would have given up on a poll.
	var slow atomic.Int32
	v.mux.HandleFunc("/slow", func(w http.ResponseWriter, _ *http.Request) {
		<-time.After(patience + patience/2)
		fmt.Fprint(w, "answer ", slow.Add(1))
	})
	v.serve("/start", `<button onclick="fetch('/poll?chat')">Connect</button><button onclick="fetch('/poll?pay')">Order</button><script>fetch("/poll"); const ask = (how) => void fetch("/slow", how).then((r) => r.text()).then((text) => out.append(text))</script>
		<p id=out></p><form onsubmit="ask(); return false"><button>Search</button></form>
		<button onclick="ask({method: 'POST'})">Pay</button>
		<iframe srcdoc="<form action=/slow><button>Look up</button></form>"></iframe>`)
	v.open("/start")
	v.awaitText("Look up")
	for i, name := range []string{"Search", "Pay", "Look up"} {
		require.Equal(t, "SUCCEEDED", v.act("click", v.aim(name, "")))
		require.EqualValues(t, i+1, slow.Load(), name)
		v.awaitText(fmt.Sprint("answer ", i+1))
	}

	// What a click asks for and never gets is a poll, unless the click may have had an outside effect.
	v.mayWrite = false
	v.do("click", "Connect", "")
	require.Contains(t, fmt.Sprint(v.seen.Page.Notes), "still waiting for GET "+v.site+"/poll")
	v.mayWrite = true
	v.SetTimeout((browser.MorePatience + 1) * patience)
	require.Regexp(t, "^UNKNOWN", v.act("click", v.aim("Order", "")))
}

func TestAWriteThatFollowsASlowRequestIsNotLeftBehind(t *testing.T) {
	t.Parallel()
	v := newVisit(t)
	v.SetPatience(patience)
	v.hold("/never", "", "")
	v.serve("/pay", "Paid")
	// The clock is what is tested: the token comes after the browser would have given up on a poll.
	v.mux.HandleFunc("/token", func(http.ResponseWriter, *http.Request) { <-time.After(2 * patience) })
	v.mux.HandleFunc("/tick", func(http.ResponseWriter, *http.Request) { <-time.After(patience / 10) })
	v.serve("/start", `<script>const later = (work) => setTimeout(work, 200), pay = () => fetch("/pay", {method: "POST", body: "pay"});
		const tick = () => fetch("/tick?id=" + crypto.randomUUID()).then(tick)</script>
		<button onclick="navigator.sendBeacon('/pay', 'seen'); later(() => fetch('/token').then(pay))">Pay</button>
		<button onclick="later(tick)">Watch</button>
		<button onclick="later(() => fetch('/never?token').then(pay))">Order</button>`)
	v.open("/start")
	v.do("click", "Pay", "")
	require.Equal(t, []string{"seen", "pay"}, v.posted())
	v.do("click", "Watch", "")

	v.open("/start")
	v.SetTimeout(5 * patience)
	require.Regexp(t, "^UNKNOWN", v.act("click", v.aim("Order", "")))
}

func TestAClickThatAWriteMayStillFollowHasNotSucceeded(t *testing.T) {
	t.Parallel()
	for name, first := range map[string]string{
		"after another write":              `pay()`,
		"after a request to the same path": `fetch("/step/1")`,
		"after the start of an answer":     `fetch("/begun").then((answer) => answer.json())`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			v := newVisit(t)
			v.SetPatience(patience / 10)
			v.serve("/pay", "Paid")
			v.serve("/step/1", "Go on")
			v.hold("/step/2", "", "")
			v.hold("/begun", "application/json", `{"token":`)
			v.serve("/start", `<script>const pay = () => fetch("/pay", {method: "POST"});
				async function order() { await `+first+`; await fetch("/step/2"); await pay() }</script><button onclick="setTimeout(order, 300)">Order</button>`)
			v.open("/start")
			v.SetTimeout(3*patience + patience/2)
			require.Regexp(t, "^UNKNOWN", v.act("click", v.aim("Order", "")))
		})
	}
}

func TestAClickWhoseWriteIsTakenForAPollHasNotSucceeded(t *testing.T) {
	t.Parallel()
	v := newVisit(t)
	tried := make(chan struct{})
	v.mux.HandleFunc("/tried", func(http.ResponseWriter, *http.Request) { close(tried) })
	// An action lasts until its write has been tried, however busy the machine is.
	done := make(chan struct{}, 1)
	v.mux.HandleFunc("/done", func(http.ResponseWriter, *http.Request) { done <- struct{}{} })
	v.mux.HandleFunc("/wait", func(w http.ResponseWriter, _ *http.Request) {
		<-done
		w.Header().Set("Cache-Control", "no-store") // The page never reads it, so Chromium never says that it has ended.
		_, _ = io.WriteString(w, "Go on")
	})
	// As in many libraries, the request leaves only after its caller has returned.
	v.serve("/start", `<script>let id = 0, invoice = 0, next;
		const until = (work) => { fetch("/wait"); work.then(() => fetch("/done")) };
		async function send(invoice) { await null; await fetch("/rpc", {method: "POST", body: JSON.stringify({id: ++id, at: new Date(), invoice})}).catch(() => {}) }
		async function poll() { const then = next; await send(invoice); then?.(); if (id == 3) fetch("/tried"); setTimeout(poll, 100) }
		poll()</script>
		<button onclick="until(new Promise((go) => next = go))">Nothing</button>
		<button onclick="until(send(42))">Pay</button>
		<button onclick="until(new Promise((go) => setTimeout(() => send(0).then(go), 100)))">Pay the first</button>
		<button onclick="invoice = 7; until(new Promise((go) => next = go))">Pay with the next poll</button>`)
	v.open("/start")
	<-tried
	v.do("click", "Nothing", "")
	for _, name := range []string{"Pay", "Pay the first", "Pay with the next poll"} {
		require.Contains(t, v.act("click", v.aim(name, "")), `UNKNOWN {"error":"POST `+v.site+`/rpc was blocked`, name)
		v.observe()
	}
	require.Empty(t, v.posted())
}
