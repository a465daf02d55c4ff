package notify

import (
	"context"
	"fmt"
	"slices"

	"github.com/andon/andon/ent"
	entfactory "github.com/andon/andon/ent/factory"
	"github.com/andon/andon/internal/base/document"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/engine/inbox"
	"github.com/andon/andon/internal/spec/definition"
	"github.com/andon/andon/internal/storage/feed"
)

// Route says which entries a receiver is told of. A nil list narrows nothing.
type Route struct {
	Factories []string
	Kinds     []domain.InboxKind
	// Events are the types that a webhook has chosen. Nil stands for the inbox's two, and no others.
	Events []string
}

func (r Route) takes(entry *ent.InboxEntry, reminder bool) bool {
	return admits(r.Factories, entry.Factory) && admits(r.Kinds, entry.Kind) && admits(r.Events, inboxEvent(reminder))
}

func (r Route) takesEvent(event feed.Event) bool {
	return admits(r.Factories, event.Factory) && slices.Contains(r.Events, event.Type)
}

func admits[T comparable](list []T, value T) bool { return list == nil || slices.Contains(list, value) }

func inboxEvent(reminder bool) string {
	if reminder {
		return "inbox.reminded"
	}
	return "inbox.opened"
}

func readRoute(fields document.Fields) Route {
	return Route{
		Factories: readSome(fields.Get("factories"), definition.ReadName),
		Kinds:     readSome(fields.Get("kinds"), func(v *document.Value) domain.InboxKind { return document.Keyword(v, "", inbox.Kinds()...) }),
		Events:    readEvents(fields.Get("events")),
	}
}

func readEvents(list *document.Value) (events []string) {
	if list.IsList() && len(list.Elements()) == 0 {
		list.Faultf("is empty; name at least one, or remove it to be told of the inbox")
	}
	known := append(feed.EventTypes(), inboxEvent(false), inboxEvent(true))
	for _, item := range list.Items() {
		event := item.Prose()
		if !slices.Contains(known, event) {
			item.Faultf("%.60q is not a type of event%s", event, document.Suggest(event, known))
		}
		events = append(events, event)
	}
	return events
}

// readSome refuses an empty list, which could mean all or none.
func readSome[T any](list *document.Value, read func(*document.Value) T) (values []T) {
	if list.IsList() && len(list.Elements()) == 0 {
		list.Faultf("is empty; name at least one, or remove it to be told of all")
	}
	for _, item := range list.Items() {
		values = append(values, read(item))
	}
	return values
}

// misspelt describes the first of the route's factories that does not exist, or returns "".
// A server cannot refuse such a name as it starts, since the factory may be applied later.
func (r Route) misspelt(ctx context.Context, db *ent.Client) (string, error) {
	if r.Factories == nil {
		return "", nil
	}
	names, err := db.Factory.Query().Order(ent.Asc(entfactory.FieldName)).Select(entfactory.FieldName).Strings(ctx)
	if err != nil {
		return "", err
	}
	for _, name := range r.Factories {
		if !slices.Contains(names, name) {
			return fmt.Sprintf("it is for the factory %q, which has not been applied%s", name, document.Suggest(name, names)), nil
		}
	}
	return "", nil
}
