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
)

// Route says which entries a receiver is told of. A nil list narrows nothing.
type Route struct {
	Factories []string
	Kinds     []domain.InboxKind
}

func (r Route) takes(entry *ent.InboxEntry) bool {
	return (r.Factories == nil || slices.Contains(r.Factories, entry.Factory)) && (r.Kinds == nil || slices.Contains(r.Kinds, entry.Kind))
}

func readRoute(fields document.Fields) Route {
	return Route{
		Factories: readSome(fields.Get("factories"), definition.ReadName),
		Kinds:     readSome(fields.Get("kinds"), func(v *document.Value) domain.InboxKind { return document.Keyword(v, "", inbox.Kinds()...) }),
	}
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
