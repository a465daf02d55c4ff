package browser

import (
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/chromedp"
)

// onEvent runs on the goroutine that reads the tab's messages, so it sends commands from others.
func (t *tab) onEvent(event any) {
	switch e := event.(type) {
	case *page.EventFrameRequestedNavigation:
		if e.FrameID == t.frame && e.Disposition == page.ClientNavigationDispositionCurrentTab {
			t.traffic.headsFor(e.URL)
		}
	case *page.EventFrameStartedLoading:
		if e.FrameID == t.frame {
			t.traffic.setLoading(true)
		}
	case *page.EventFrameStoppedLoading:
		if e.FrameID == t.frame {
			t.traffic.setLoading(false)
		}
	case *network.EventRequestWillBeSent:
		if e.Type == network.ResourceTypeDocument || e.Type == network.ResourceTypeXHR || e.Type == network.ResourceTypeFetch {
			t.traffic.sent(e.RequestID, request{e.Request.Method, e.Request.URL, e.Type == network.ResourceTypeDocument && e.FrameID == t.frame})
		}
	case *network.EventResponseReceived:
		t.traffic.answered(e.RequestID, e.Response.Status)
	case *network.EventLoadingFailed:
		t.traffic.failed(e.RequestID, e.ErrorText, e.Canceled)
	case *page.EventWindowOpen:
		t.traffic.popup(e.URL)
	case *page.EventJavascriptDialogOpening:
		accept := e.Type == page.DialogTypeBeforeunload || t.traffic.dialog(e.Message, e.Type == page.DialogTypeConfirm)
		go func() {
			_, _ = chromedp.Call(t.ctx, page.HandleJavaScriptDialog, page.HandleJavaScriptDialogParams{Accept: accept})
		}()
	}
}

func (t *tab) onBrowserEvent(event any) {
	if paused, ok := event.(*fetch.EventRequestPaused); ok {
		go t.admit(paused)
	}
}

// admit lets a request leave, or fails it. Each hop of a redirect comes here again. If a
// command fails, the request has been given up or stays held, and neither lets it leave.
func (t *tab) admit(paused *fetch.EventRequestPaused) {
	address, isDocument := paused.Request.URL, paused.ResourceType == network.ResourceTypeDocument
	isPopup := isDocument && paused.FrameID != t.frame && t.isWindow(target.ID(paused.FrameID))
	switch {
	case isPopup:
		t.traffic.popup(address)
	case t.traffic.reaches(address) && writes(paused.Request.Method):
		t.relay(paused)
		return
	case t.traffic.reaches(address):
		_, _ = chromedp.CallBrowser(t.ctx, fetch.ContinueRequest, fetch.ContinueRequestParams{RequestID: paused.RequestID})
		return
	default:
		t.traffic.refused(address, isDocument && paused.FrameID == t.frame)
	}
	t.fail(paused, network.ErrorReasonAborted) // This reason leaves the tab on the page that it has.
	if isPopup {
		_, _ = chromedp.CallBrowser(t.ctx, target.CloseTarget, target.CloseTargetParams{TargetID: target.ID(paused.FrameID)})
	}
}

func (t *tab) fail(paused *fetch.EventRequestPaused, reason network.ErrorReason) {
	_, _ = chromedp.CallBrowser(t.ctx, fetch.FailRequest, fetch.FailRequestParams{RequestID: paused.RequestID, ErrorReason: reason})
}

func (t *tab) isWindow(id target.ID) bool {
	found, err := chromedp.CallBrowser(t.ctx, target.GetTargetInfo, target.GetTargetInfoParams{TargetID: id})
	return err == nil && found.TargetInfo.Type == "page"
}
