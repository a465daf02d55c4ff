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
			t.traffic.navigating(t.frame, e.URL)
		}
	case *page.EventFrameStartedLoading:
		t.traffic.setLoading(e.FrameID, e.FrameID == t.frame, true)
	case *page.EventFrameStoppedLoading:
		t.traffic.setLoading(e.FrameID, e.FrameID == t.frame, false)
	case *page.EventFrameNavigated:
		t.traffic.newDocument(e.Frame.ID, e.Frame.ID == t.frame)
	case *page.EventFrameDetached:
		t.traffic.newDocument(e.FrameID, false)
		t.traffic.setLoading(e.FrameID, false, false)
	case *page.EventDomContentEventFired:
		t.traffic.parsed()
	case *network.EventRequestWillBeSent:
		if isDocument := e.Type == network.ResourceTypeDocument; awaited(e.Type) {
			t.traffic.sent(e.RequestID, request{
				method: e.Request.Method, url: e.Request.URL, frame: e.FrameID, isDocument: isDocument, isPage: isDocument && e.FrameID == t.frame,
				callers: callersOf(e.Initiator),
			})
		}
	case *network.EventResponseReceived:
		t.traffic.responded(e.RequestID, e.Response)
	case *network.EventLoadingFinished:
		t.traffic.finished(e.RequestID)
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

func awaited(kind network.ResourceType) bool {
	return kind == network.ResourceTypeDocument || kind == network.ResourceTypeXHR || kind == network.ResourceTypeFetch || kind == network.ResourceTypePing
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
	t.fail(paused)
	if isPopup {
		_, _ = chromedp.CallBrowser(t.ctx, target.CloseTarget, target.CloseTargetParams{TargetID: target.ID(paused.FrameID)})
	}
}

// fail gives the one reason that leaves the tab on the page that it has.
func (t *tab) fail(paused *fetch.EventRequestPaused) {
	_, _ = chromedp.CallBrowser(t.ctx, fetch.FailRequest, fetch.FailRequestParams{RequestID: paused.RequestID, ErrorReason: network.ErrorReasonAborted})
}

func (t *tab) isWindow(id target.ID) bool {
	found, err := chromedp.CallBrowser(t.ctx, target.GetTargetInfo, target.GetTargetInfoParams{TargetID: id})
	return err == nil && found.TargetInfo.Type == "page"
}
