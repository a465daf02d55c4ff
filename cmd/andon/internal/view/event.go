package view

import (
	"cmp"
	"fmt"
	"time"

	"github.com/andon/andon/client"
)

// Event words a feed's event on one line, as seen at a time.
func Event(event client.FeedEvent, seen time.Time) string {
	id, text := describe(event)
	return Line("%s  %-8s  %-7s  %s  %s", seen.Format(time.TimeOnly), event.Feed, words(event.Change), id, text)
}

func describe(event client.FeedEvent) (id, text string) {
	switch {
	case event.Decision != nil:
		d := *event.Decision
		// The decision may be newer than the event, so an opening does not tell how it ended.
		if event.Change == client.FeedChangeOpened {
			return d.ID, fmt.Sprintf("%s rung: %s", words(d.Tier), detail(d.Situation))
		}
		return d.ID, fmt.Sprintf("%s rung: %s: %s", words(d.Tier), subject(d.Card, &d.WorkOrder), Verdict(d))
	case event.Run != nil && event.StopContext != nil:
		stop := event.StopContext
		code := stop.ReasonCode
		if current := event.Run.StopContext; current != nil && current.ID == stop.ID {
			code = cmp.Or(event.Run.FailureCode, code)
		}
		return event.Run.ID, joined(": ", quoted(event.Run.Task), gist(code, stop.Message))
	case event.Receipt != nil:
		return event.Run.ID, joined(": ", event.Type, quoted(event.Run.Task), fmt.Sprintf("%s %s", event.Permit.Proposal.Action, event.Receipt.Status))
	case event.Run != nil:
		return event.Run.ID, joined(": ", event.Type, quoted(event.Run.Task))
	case event.WorkOrder != nil:
		return event.WorkOrder.ID, joined(": ", event.Type, quoted(event.WorkOrder.Goal))
	case event.Factory != nil:
		return event.Factory.Name, fmt.Sprintf("%s: now at version %d", event.Type, event.Factory.Version)
	case event.Alert != nil:
		return event.Alert.ID, joined(": ", string(event.Alert.Kind), detail(event.Alert.Message))
	case event.Card != nil:
		card := event.Card
		return card.ID, joined(": ", fmt.Sprintf("%s is %s at %s/%s", quoted(card.Title), card.Status, card.Workflow, card.Station), detail(card.StatusReason))
	case event.Entry != nil:
		return event.Entry.ID, joined(": ", words(event.Entry.Kind), detail(event.Entry.Summary))
	default:
		return "", ""
	}
}
