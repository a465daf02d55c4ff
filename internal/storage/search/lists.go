package search

import (
	"slices"

	"github.com/andon/andon/ent/card"
	"github.com/andon/andon/ent/decision"
	"github.com/andon/andon/ent/factory"
	"github.com/andon/andon/ent/item"
	"github.com/andon/andon/ent/piece"
	"github.com/andon/andon/ent/run"
	"github.com/andon/andon/ent/user"
	"github.com/andon/andon/ent/workorder"
	"github.com/andon/andon/internal/base/domain"
)

const (
	orders    = workorder.Table
	items     = item.Table
	cards     = card.Table
	runs      = run.Table
	decisions = decision.Table
)

// Orders matches those with the words in their own text or in one item, and those that the IDs name or are part of.
func (q Query) Orders() Condition {
	return q.matching(func(terms []term) Condition { return ownOrItems(says(terms)) }, map[domain.IDKind]link{domain.OrderID: own("id"), domain.ItemID: through("id", items, "order_id")})
}

// Cards matches those with the words in their title or their item.
func (q Query) Cards() Condition {
	return q.matching(cardsSaying, map[domain.IDKind]link{
		domain.CardID: own("id"), domain.OrderID: own("order_id"), domain.ItemID: through("piece_id", items, "card_id"),
	})
}

// Runs matches those of a matching card, and those with no card and the words in their task.
func (q Query) Runs() Condition {
	return q.matching(ownOrCards, map[domain.IDKind]link{
		domain.RunID: own("id"), domain.CardID: own("card_id"), domain.OrderID: own("order_id"),
		domain.PermitID: through("id", "permits", "run_id"), domain.AttemptID: through("id", "attempts", "run_id"),
	})
}

// Decisions matches those with the words in their own text, and those about a matching card.
func (q Query) Decisions() Condition {
	return q.matching(ownOrCards, map[domain.IDKind]link{
		domain.DecisionID: own("id"), domain.CardID: own("card_id"), domain.OrderID: own("order_id"),
	})
}

// link matches the rows that an ID leads to.
type link func(id string) Condition

func own(column string) link {
	return func(id string) Condition { return all(is(column, id), isSet(column)) }
}

// through leads from the row of another table that has the ID, by one of its columns.
func through(column, table, pointer string) link {
	return func(id string) Condition { return among(column, values{table, pointer, is("id", id)}) }
}

// matching needs all of the words and all of the IDs. A query with neither, such as "?!", matches nothing.
func (q Query) matching(saying func([]term) Condition, links map[domain.IDKind]link) Condition {
	var conditions []Condition
	for _, id := range q.ids {
		from, leads := links[domain.KindOfID(id)]
		if !leads {
			return nothing
		}
		conditions = append(conditions, from(id))
	}
	if len(q.terms) > 0 {
		conditions = append(conditions, saying(q.terms))
	}
	if len(conditions) == 0 {
		return nothing
	}
	return all(conditions...)
}

func cardsSaying(terms []term) Condition { return either(says(terms), ofItems(says(terms))) }

func ownOrCards(terms []term) Condition {
	return either(says(terms), all(isSet("card_id"), among("card_id", values{cards, "id", cardsSaying(terms)})))
}

func ownOrItems(where Condition) Condition {
	return either(where, among("id", values{items, "order_id", where}))
}

func ofItems(where Condition) Condition {
	return eachWay(
		among("piece_id", values{items, "card_id", where}),
		among("piece_id", values{piece.Table, "id", among("item_id", values{items, "id", where})}))
}

func ofOrders(where Condition) Condition { return among("order_id", values{orders, "id", where}) }

// OrdersLabelled matches those that have a label, or have an item that does.
func OrdersLabelled(label string) Condition { return ownOrItems(labelled(label)) }

// CardsLabelled matches those whose order or item has a label.
func CardsLabelled(label string) Condition {
	return either(ofOrders(labelled(label)), ofItems(labelled(label)))
}

// CardsOf matches the cards of the orders that someone placed.
func CardsOf(person string) Condition {
	return ofOrders(all(is(workorder.FieldOrderedBy, person), isSet(workorder.FieldOrderedBy)))
}

// RunsOf matches the runs of the orders that someone placed, and those that they started alone.
func RunsOf(person string) Condition {
	started := among(run.FieldStarterID, values{user.Table, "id", is(user.FieldName, person)})
	return either(CardsOf(person), all(isSet(run.FieldStarterID), started))
}

// InAnyFactory is true of every row, and lets a database read an index that begins with the factory.
var InAnyFactory = among(run.FieldFactory, values{factory.Table, factory.FieldName, isSet(factory.FieldName)})

// RunsIn matches the runs that have one of some statuses.
func RunsIn(statuses []domain.RunStatus) Condition {
	has := func(w writer) {
		w.WriteString(run.FieldStatus + " IN (NULL")
		for _, status := range slices.Compact(slices.Sorted(slices.Values(statuses))) {
			w.Comma().Arg(status)
		}
		w.WriteString(")")
	}
	return eachWay(all(InAnyFactory, has), has)
}

// DecisionsAbout matches the decisions about a card.
func DecisionsAbout(cardID string) Condition { return own(decision.FieldCardID)(cardID) }

// PermitsOfOrder matches the permits of an order's runs.
func PermitsOfOrder(id string) Condition {
	return among("run_id", values{runs, "id", is(run.FieldOrderID, id)})
}
