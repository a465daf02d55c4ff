package browser_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/agent/browser"
	"github.com/andon/andon/internal/test/testenv"
)

func TestMain(m *testing.M) { os.Exit(testenv.Main(m)) }

// visit is a browser that is granted one site, beside another that it must never connect to.
type visit struct {
	*browser.Browser
	t               *testing.T
	mux             *http.ServeMux
	site, elsewhere string
	alsoGranted     []string
	seen            browser.Observation
	// mayWrite is whether clicks have an outside effect.
	mayWrite bool

	mu    sync.Mutex
	posts []string
}

func newVisit(t *testing.T) *visit {
	t.Helper()
	v := &visit{t: t, mayWrite: true, mux: http.NewServeMux(), Browser: browser.New(browser.Config{Path: testenv.Chromium(t), Timeout: time.Minute})}
	v.SetPatience(time.Minute) // A busy machine must not make a page look as if it polled.
	var strays atomic.Int32
	elsewhere := httptest.NewUnstartedServer(http.NotFoundHandler())
	elsewhere.Config.ConnState = func(net.Conn, http.ConnState) { strays.Add(1) }
	elsewhere.Start()
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			body, _ := io.ReadAll(r.Body)
			v.mu.Lock()
			v.posts = append(v.posts, string(body))
			v.mu.Unlock()
		}
		w.Header().Set("Content-Type", "text/html")
		v.mux.ServeHTTP(w, r)
	}))
	v.site, v.elsewhere = site.URL, elsewhere.URL
	t.Cleanup(func() {
		v.Close()
		site.Close()
		elsewhere.Close()
		require.Zero(t, strays.Load(), "connections to an origin that was not granted")
	})
	return v
}

func (v *visit) serve(path, html string) {
	v.mux.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, strings.ReplaceAll(html, "ELSEWHERE", v.elsewhere))
	})
}

func (v *visit) posted() []string {
	v.mu.Lock()
	defer v.mu.Unlock()
	return slices.Clone(v.posts)
}

// act returns "STATUS RESULT".
func (v *visit) act(action, arguments string) string {
	bounds := browser.Bounds{Origins: append([]string{v.site}, v.alsoGranted...), MayWrite: v.mayWrite && action == "click", StartBy: time.Now().Add(time.Hour)}
	receipt := client.ReceiptFor(v.Act(v.t.Context(), client.Action{Name: action, Arguments: json.RawMessage(arguments)}, bounds))
	return strings.TrimSpace(fmt.Sprint(receipt.Status, " ", string(receipt.Result)))
}

func (v *visit) observe() browser.Observation {
	v.t.Helper()
	var err error
	v.seen, err = v.Observe(v.t.Context())
	require.NoError(v.t, err)
	return v.seen
}

func (v *visit) open(path string) browser.Observation {
	v.t.Helper()
	require.Equal(v.t, "SUCCEEDED", v.act("navigate", `{"url":"`+v.site+path+`"}`))
	return v.observe()
}

// aim returns the arguments that the gate would make for the element of that name, as it was last observed.
func (v *visit) aim(name, more string) string {
	v.t.Helper()
	for _, element := range v.seen.Page.Elements {
		if element.Name == name {
			target, _ := v.seen.Page.Target(v.seen.URL, element.ID)
			encoded, err := json.Marshal(target)
			require.NoError(v.t, err)
			return fmt.Sprintf(`{"element":%d,"target":%s%s}`, element.ID, encoded, more)
		}
	}
	require.FailNow(v.t, "no element is named "+name, "%+v", v.seen.Page)
	return ""
}

func (v *visit) do(action, name, more string) {
	v.t.Helper()
	require.Equal(v.t, "SUCCEEDED", v.act(action, v.aim(name, more)))
	v.observe()
}

func TestABrowserFillsInAFormAndSendsIt(t *testing.T) {
	t.Parallel()
	v := newVisit(t)
	v.serve("/thanks", "Thank you")
	v.serve("/form", `<title>Order</title><p id=andon>`+strings.Repeat("word ", 2000)+`end</p>
		<form method=post action=/thanks onsubmit="return confirm('Sure?')">
		<input type=hidden name=action value=buy><label>Name <input name=who></label><input type=password name=pin>
		<select name=size><option value=s>Small<option value=l>Large</select><input type=checkbox name=gift><button>Send</button>
		<button hidden>Unseen</button></form>`)
	require.Equal(t, "about:blank", v.observe().URL)

	seen := v.open("/form")
	require.Equal(t, "Order", seen.Page.Title)
	require.Len(t, seen.Page.Elements, 5)
	require.True(t, strings.HasPrefix(seen.Image, "data:image/jpeg;base64,/9j/"))
	require.Contains(t, seen.Page.Notes[0], "Read on from offset 8000")
	require.Contains(t, v.act("read", `{"offset":8000}`), "word end")
	require.Regexp(t, `pixelsAbove":[1-9]`, v.act("scroll", `{"direction":"down"}`))

	v.do("type", "Name", `,"text":"Ada \"L\""`)
	v.do("type", "pin", `,"text":"zq47"`)
	v.do("select", "size", `,"option":"Large"`)
	v.do("click", "gift", "")
	require.Equal(t, map[string]string{"action": "buy", "who": `Ada "L"`, "pin": "••••", "size": "l", "gift": "on"}, v.seen.Page.Forms[0].Fields)
	require.Contains(t, v.aim("Send", ""), `"submits":{"method":"POST","url":"`+v.site+`/thanks"}`)
	require.NotContains(t, v.aim("pin", ""), "zq47")

	for _, wrong := range [][2]string{
		{"select", v.aim("size", `,"option":"Huge"`)}, {"type", v.aim("Send", `,"text":"x"`)}, {"click", `{"element":1}`},
		{"scroll", `{"direction":"left"}`}, {"read", `{"ofset":1}`}, {"read", v.aim("Send", "")},
	} {
		require.Regexp(t, "^FAILED", v.act(wrong[0], wrong[1]))
	}
	_, err := v.Act(t.Context(), client.Action{Name: "click", Arguments: json.RawMessage(v.aim("Send", `,"confirm":true`))}, browser.Bounds{StartBy: time.Now()})
	require.ErrorContains(t, err, "the permit expired")
	v.do("click", "Send", "")
	require.Contains(t, v.seen.Page.Notes, `The dialog "Sure?" was dismissed.`)
	require.Empty(t, v.posted())
	v.do("click", "Send", `,"confirm":true`)
	require.Equal(t, "Thank you", v.seen.Text)
	require.Equal(t, []string{"action=buy&who=Ada+%22L%22&pin=zq47&size=l&gift=on"}, v.posted())
}

func TestAWriteCarriesItsCookiesAndBodyAndItsAnswerSetsMore(t *testing.T) {
	t.Parallel()
	v := newVisit(t)
	v.mux.HandleFunc("/start", func(w http.ResponseWriter, _ *http.Request) {
		http.SetCookie(w, &http.Cookie{Name: "visit", Value: "7", HttpOnly: true, SameSite: http.SameSiteStrictMode})
		_, _ = io.WriteString(w, `<form method=post action=/in enctype=multipart/form-data><input name=who value=Ada><input type=file name=none>
			<button>Sign in</button></form><button onclick="fetch('/in', {method: 'POST', body: new Blob(['a blob'])})">Blob</button>`)
	})
	v.mux.HandleFunc("/in", func(w http.ResponseWriter, r *http.Request) {
		http.SetCookie(w, &http.Cookie{Name: "saw", Value: strings.Split(r.Header.Get("Cookie"), ";")[0], HttpOnly: true})
		http.Redirect(w, r, "/home", http.StatusSeeOther)
	})
	v.mux.HandleFunc("/home", func(w http.ResponseWriter, r *http.Request) { _, _ = io.WriteString(w, r.Header.Get("Cookie")) })
	v.open("/start")
	v.do("click", "Blob", "")
	v.do("click", "Sign in", "")
	require.Equal(t, "visit=7; saw=visit=7", v.seen.Text)
	require.Equal(t, "a blob", v.posted()[0])
	require.Contains(t, v.posted()[1], "name=\"who\"\r\n\r\nAda")
}

func TestNothingIsPressedOnAPageThatHasMovedSinceItWasObserved(t *testing.T) {
	t.Parallel()
	v := newVisit(t)
	v.mayWrite = false
	for i, change := range []string{
		"f.amount.value = 900",
		"f.memo.value += '!'",
		"f.action = '/other'",
		"f.firstChild.textContent = 'Pay Eve'",
		"f.replaceWith(f.cloneNode(true))",
		"history.pushState(null, '', '/other')",
		"document.body.insertAdjacentHTML('beforeend', '<div style=position:fixed;inset:0></div>')",
	} {
		path := fmt.Sprint("/", i)
		v.serve(path, `<form id=f method=post>Pay Ada<input type=hidden name=amount value=10>
			<input type=hidden name=memo value=`+strings.Repeat("m", 600)+`><button>Pay</button></form><p><button onclick="`+change+`">Move</button>`)
		v.open(path)
		pay := v.aim("Pay", "")
		require.Equal(t, "SUCCEEDED", v.act("click", v.aim("Move", "")))
		require.Regexp(t, "^FAILED", v.act("click", pay), change)
	}
}

func TestAPageCannotLeaveItsOrigins(t *testing.T) {
	t.Parallel()
	v := newVisit(t)
	v.serve("/refresh", `<meta http-equiv=refresh content="0; url=ELSEWHERE/x">`)
	v.mux.Handle("/bounce", http.RedirectHandler(v.elsewhere+"/x", http.StatusTemporaryRedirect))
	for name, html := range map[string]string{
		"a link":      `<a href="ELSEWHERE/x">Go</a>`,
		"a redirect":  `<form method=post action=/bounce><button>Go</button></form>`,
		"a script":    `<button onclick="location = 'ELSEWHERE/x'">Go</button>`,
		"a refresh":   `<a href=/refresh>Go</a>`,
		"a popup":     `<button onclick="window.open('ELSEWHERE/x')">Go</button>`,
		"a prerender": `<script type=speculationrules>{"prerender":[{"urls":["/bounce"]}],"prefetch":[{"urls":["ELSEWHERE/x"]}]}</script><a href=/bounce>Go</a>`,
	} {
		path := "/" + strings.ReplaceAll(name, " ", "-")
		v.serve(path, html)
		v.open(path)
		v.ForgetBlocked()
		v.mayWrite = name == "a redirect"
		v.do("click", "Go", "")
		require.Eventually(t, func() bool { return v.Blocked() == v.elsewhere+"/x" }, time.Minute, 10*time.Millisecond, name)
		require.True(t, strings.HasPrefix(v.seen.URL, v.site), v.seen.URL)
	}

	// Chromium would hand this one to the desktop's mail program.
	v.serve("/mail", `<a href="mailto:">Go</a>`)
	v.open("/mail")
	v.ForgetBlocked()
	v.do("click", "Go", "")
	require.Eventually(t, func() bool { return strings.Contains(v.Blocked(), "mailto") }, time.Minute, 10*time.Millisecond)
}

func TestFramesAndResourcesFromElsewhereAreBlockedAndThePageGoesOn(t *testing.T) {
	t.Parallel()
	v := newVisit(t)
	v.serve("/start", `<link rel=preconnect href=ELSEWHERE><iframe src="ELSEWHERE/frame"></iframe><img src="ELSEWHERE/image">
		<form method=post target=_blank><button>Open</button></form><script>
		const socket = new WebSocket("ELSEWHERE".replace("http", "ws"));
		socket.onclose = () => fetch("ELSEWHERE", {method: "POST"}).catch(() => fetch("/tried"));</script>`)
	tried := make(chan struct{})
	v.mux.HandleFunc("/tried", func(http.ResponseWriter, *http.Request) { close(tried) })
	require.Contains(t, v.open("/start").Page.Notes, "A frame or resource from "+v.elsewhere+" was blocked.")
	<-tried
	v.observe()
	v.do("click", "Open", "")
	require.Contains(t, fmt.Sprint(v.seen.Page.Notes), "A new window")
	require.Empty(t, v.posted())
	require.Empty(t, v.Blocked())

	require.Regexp(t, "^FAILED", v.act("navigate", `{"url":"data:text/html,Hello"}`))
	require.Equal(t, "data:text/html,Hello", v.Blocked())
}

func TestNeitherAPopupNorWhatAnEarlierPageAskedForHoldsUpTheTab(t *testing.T) {
	t.Parallel()
	v := newVisit(t)
	v.mayWrite = false
	v.serve("/start", `<button onclick="window.open('').document.write('Hello')">Open</button><button onclick="fetch('/hang'); location = '/next'">Go</button>`)
	v.serve("/next", "Next")
	v.mux.HandleFunc("/hang", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	v.open("/start")
	v.do("click", "Open", "")
	v.do("click", "Go", "")
	require.Equal(t, "Next", v.seen.Text)
	require.NotEmpty(t, v.seen.Image)
}

func TestAnActionWhoseAnswerIsLostHasAnUnknownOutcome(t *testing.T) {
	t.Parallel()
	v := newVisit(t)
	v.serve("/start", `<form method=post><button formaction=/gateway>Gateway</button><button formaction=/cut>Cut</button></form>
		<button onclick="fetch('/hang', {method: 'POST', body: 'paid'})">Script</button><button onclick="for (;;);">Spin</button>`)
	v.mux.HandleFunc("/gateway", func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "late", http.StatusGatewayTimeout) })
	v.mux.HandleFunc("/cut", func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	v.mux.HandleFunc("/hang", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })

	for i, name := range []string{"Gateway", "Cut"} {
		v.open("/start")
		require.Regexp(t, "^UNKNOWN", v.act("click", v.aim(name, "")), name)
		require.Len(t, v.posted(), i+1, "the request was sent again")
	}
	v.open("/start")
	v.SetTimeout(2 * time.Second)
	require.Contains(t, v.act("click", v.aim("Script", "")), `UNKNOWN {"error":"the site did not answer POST`)
	require.Regexp(t, "^UNKNOWN", v.act("click", v.aim("Spin", "")))
	_, err := v.Observe(t.Context())
	require.ErrorIs(t, err, browser.ErrUnresponsive)
}
