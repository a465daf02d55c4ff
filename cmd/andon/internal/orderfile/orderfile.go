// Package orderfile reads a work order from YAML or JSON, and places faults at their lines.
package orderfile

import (
	"cmp"
	"slices"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/base/document"
	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/spec/policy"
)

const name = "the order"

// file is an order as far as it could be understood.
type file struct {
	input client.WorkOrderCreateInput
	doc   *document.Document
	// unread holds the paths of values that could not be read. That they make no sense is no news.
	unread map[string]bool
}

// read refuses only what is not a well-formed document. The other faults stay in the file.
func read(source []byte) (*file, error) {
	doc, err := document.Read(name, source, document.MaxSentBytes)
	if err != nil {
		return nil, err
	}
	f := &file{doc: doc, unread: map[string]bool{}}
	order := doc.Root().Fields("factory", "goal", "items", "budget", "autonomy", "idempotencyKey", "labels")
	f.input = client.WorkOrderCreateInput{
		Factory:        f.text(order.Require("factory")),
		Goal:           f.freeText(order.Require("goal")),
		Labels:         order.Get("labels").Texts(),
		Items:          f.items(order.Require("items")),
		Budget:         readBudget(order.Get("budget")),
		Autonomy:       document.Keyword(order.Get("autonomy"), "", client.AutonomyValues()...),
		IdempotencyKey: f.freeText(order.Get("idempotencyKey")),
	}
	return f, nil
}

func (f *file) text(value *document.Value) string { return f.note(value, value.Text()) }

func (f *file) freeText(value *document.Value) string { return f.note(value, value.FreeText()) }

// note remembers whether a value could be read as this text.
func (f *file) note(value *document.Value, text string) string {
	f.unread[value.Path()] = value.Faulty()
	return text
}

func (f *file) items(list *document.Value) []client.WorkOrderItemInput {
	if list.Present() && !list.IsList() {
		list.Faultf(`must be a list; start each item with "- "`)
	}
	// Empty elements are kept, so that an index in a fault's path is the same as in the file.
	items := []client.WorkOrderItemInput{}
	for _, value := range list.Elements() {
		item := value.Fields("key", "title", "intake", "input", "dependsOn", "labels")
		items = append(items, client.WorkOrderItemInput{
			Key:       f.text(item.Require("key")),
			Title:     f.freeText(item.Require("title")),
			Intake:    f.text(item.Require("intake")),
			Input:     item.Get("input").JSON(),
			DependsOn: item.Get("dependsOn").Texts(),
			Labels:    item.Get("labels").Texts(),
		})
	}
	f.unread[list.Path()] = list.Faulty()
	return items
}

func readBudget(value *document.Value) *client.BudgetInput {
	if !value.Present() {
		return nil
	}
	caps := policy.ReadBudget(value)
	input := &client.BudgetInput{Runs: caps.Runs, Steps: caps.Steps, Tokens: caps.Tokens}
	if caps.Cost != nil {
		input.Cost = caps.Cost.String()
	}
	if caps.Time != nil {
		input.Time = document.FormatDuration(*caps.Time)
	}
	return input
}

// refuse returns the file's own faults together with others, which name a path but no line,
// all in the order of the file.
func (f *file) refuse(others []fault.Fault) error {
	var all []fault.Fault
	if own := fault.As(f.doc.Err()); own != nil {
		all = own.Faults
	}
	for _, other := range others {
		if !f.unread[other.Path] {
			other.Line, other.Column = f.doc.Position(other.Path)
			all = append(all, other)
		}
	}
	slices.SortStableFunc(all, func(a, b fault.Fault) int { return cmp.Or(a.Line-b.Line, a.Column-b.Column) })
	return fault.Invalid(name, all)
}
