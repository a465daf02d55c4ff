package browser

import (
	"fmt"

	"github.com/chromedp/cdproto/network"
)

// asyncDepth is how many timers and promises Chromium follows back from a request.
const asyncDepth = 32

// site is a place in a script.
type site struct {
	script       string
	line, column int64
}

// callers are the calls that led to a request, through timers and promises too. Chromium tells of none for a worker's.
type callers map[site]bool

func callersOf(initiator *network.Initiator) callers {
	if initiator == nil {
		return nil
	}
	found := callers{}
	for stack := initiator.Stack; stack != nil; stack = stack.Parent {
		for _, call := range stack.CallFrames {
			found[site{call.URL, call.LineNumber, call.ColumnNumber}] = true
		}
	}
	return found
}

// actionScript names the script that makes an action, so that it is known among the callers of what it sets off.
func actionScript(number int) string { return fmt.Sprint("andon-action-", number) }

func (c callers) include(script string) bool {
	for call := range c {
		if call.script == script {
			return true
		}
	}
	return false
}

func (c callers) within(known callers) bool {
	for call := range c {
		if !known[call] {
			return false
		}
	}
	return true
}
