package browser_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestAFormInNestedFramesIsReadFilledInAndSent(t *testing.T) {
	t.Parallel()
	v := newVisit(t)
	v.serve("/start", `<h1>Checkout</h1><div style=height:2000px></div><iframe src=/outer style="padding: 40px; width: 600px; height: 400px"></iframe>Footer
		<iframe hidden srcdoc="<button>Unseen</button>"></iframe><iframe style=visibility:hidden srcdoc="<button>Unseen</button>"></iframe>`)
	v.serve("/outer", `Total <x-price><template shadowrootmode=open><style>b { color: red }</style><b>10</b> <slot></slot></template>euros</x-price>
		<p hidden>Unseen</p><x-box><template shadowrootmode=open><iframe src=/card></iframe></template></x-box>`)
	v.serve("/card", `<form method=post action=/thanks><input type=hidden name=childNodes value=7>Your card<input type=password name=pin><button>Pay</button></form>`)
	v.serve("/thanks", "Thank you")

	seen := v.open("/start")
	require.Equal(t, "Checkout\nTotal 10 euros\nYour cardPay\nFooter", seen.Text)
	require.Len(t, seen.Page.Elements, 2)
	require.Empty(t, seen.Page.Notes)
	v.do("type", "pin", `,"text":"zq47"`)
	require.Contains(t, v.aim("pin", ""), `"password":true`)
	require.Contains(t, v.aim("Pay", ""), `"submits":{"method":"POST","url":"`+v.site+`/thanks"},"frame":"`+v.site+`/card"`)
	shown, err := json.Marshal(v.seen.Page)
	require.NoError(t, err)
	require.NotContains(t, string(shown), "zq47")

	v.mayWrite = false
	v.do("click", "Pay", "")
	require.Empty(t, v.posted())
	v.mayWrite = true
	v.do("click", "Pay", "")
	require.Equal(t, []string{"childNodes=7&pin=zq47"}, v.posted())
	require.Contains(t, v.seen.Text, "Thank you")

	v.serve("/long", strings.Repeat("<p>Line", 200))
	v.serve("/set", `<frameset cols="20%,80%"><frame src=/thanks><frame src=/long></frameset>`)
	require.Contains(t, v.open("/set").Text, "Thank you\nLine")
	require.Regexp(t, `pixelsAbove":[1-9]`, v.act("scroll", `{"direction":"down"}`))
}

func TestNothingIsPressedInAFrameThatHasMovedSinceItWasObserved(t *testing.T) {
	t.Parallel()
	v := newVisit(t)
	v.mayWrite = false
	v.serve("/card", `<form><input type=hidden name=amount value=10><button>Pay</button></form>`)
	for i, change := range []string{
		"f.contentDocument.forms[0].amount.value = 900",
		"f.src = '/card'",
		"f.style.visibility = 'hidden'",
		"document.body.insertAdjacentHTML('beforeend', '<div style=position:fixed;inset:0></div>')",
	} {
		path := fmt.Sprint("/", i)
		v.serve(path, `<iframe id=f src=/card></iframe><p><button onclick="`+change+`">Move</button>`)
		v.open(path)
		pay := v.aim("Pay", "")
		require.Equal(t, "SUCCEEDED", v.act("click", v.aim("Move", "")))
		require.Regexp(t, "^FAILED", v.act("click", pay), change)
	}
}

func TestAFrameKeepsToTheOriginsAndOneThatCannotBeShownIsNamed(t *testing.T) {
	t.Parallel()
	v := newVisit(t)
	v.mayWrite = false
	other := strings.Replace(v.site, "127.0.0.1", "localhost", 1)
	v.alsoGranted = []string{other}
	v.serve("/card", `<button>Unseen</button>`)
	v.serve("/links", `<a href=ELSEWHERE/x>Away</a> <a href=ELSEWHERE/x target=_top>Leave</a>`)
	v.serve("/start", `<iframe title=Advert src=ELSEWHERE/advert></iframe><iframe name=box sandbox src=/card></iframe><iframe src=/links></iframe>
		<iframe id=f title=Card></iframe><iframe hidden sandbox src=/card></iframe><button onclick="f.src = '`+other+`/card?key=7'">Open</button>`)
	v.open("/start")
	v.do("click", "Open", "")
	require.NotContains(t, v.seen.Text, "Unseen")
	const foreign = "cannot be read or acted on: it is from another origin, is sandboxed, is not a web page or failed to load."
	require.Equal(t, []string{
		`The frame "Advert" (` + v.elsewhere + `/advert) cannot be read or acted on: it was blocked or has not loaded.`,
		`The frame "box" (` + v.site + `/card) ` + foreign,
		`The frame "Card" (` + other + `/card) ` + foreign,
	}, v.seen.Page.Notes[:3])

	v.do("click", "Away", "")
	require.Empty(t, v.Blocked())
	v.do("click", "Leave", "")
	require.Eventually(t, func() bool { return v.Blocked() == v.elsewhere+"/x" }, time.Minute, 10*time.Millisecond)
}

func TestAFramesPageThatFailsLeavesTheOutcomeUnknown(t *testing.T) {
	t.Parallel()
	v := newVisit(t)
	v.mux.HandleFunc("/late", func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "late", http.StatusGatewayTimeout) })
	v.mux.HandleFunc("/cut", func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	v.mux.Handle("/pay", http.RedirectHandler("/late", http.StatusSeeOther))
	for i, form := range []string{"action=/late", "action=/cut", "action=/pay method=post"} {
		path := fmt.Sprint("/", i)
		v.serve(path, `<iframe src=/late></iframe><iframe srcdoc="<form `+form+`><button>Pay</button></form>"></iframe>`)
		v.open(path)
		require.Regexp(t, "^UNKNOWN", v.act("click", v.aim("Pay", "")), form)
	}
}
