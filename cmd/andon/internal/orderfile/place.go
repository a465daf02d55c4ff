package orderfile

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/base/document"
	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/engine/work"
	"github.com/andon/andon/internal/spec/definition"
)

// Place orders the work in a file. A faulty file is refused whole, with each fault at its line.
func Place(ctx context.Context, api *client.Client, source []byte) (client.WorkOrder, error) {
	f, err := read(source)
	if err != nil {
		return client.WorkOrder{}, err
	}
	if f.doc.Err() != nil {
		return client.WorkOrder{}, f.refuse(checkLocally(ctx, api, f.input))
	}
	order, err := api.CreateWorkOrder(ctx, f.input)
	if client.CodeOf(err) == client.CodeNotFound {
		return order, f.refuse([]fault.Fault{UnknownFactory(ctx, api, f.input.Factory)})
	}
	if faults := ServerFaults(err); len(faults) > 0 {
		return order, cmp.Or(f.refuse(faults), err)
	}
	return order, err
}

// ServerFaults returns the faults for which a server refused a document.
func ServerFaults(err error) []fault.Fault {
	var faults []fault.Fault
	if refusal, ok := errors.AsType[*client.Error](err); ok {
		for _, each := range refusal.Faults {
			faults = append(faults, fault.Fault(each))
		}
	}
	return faults
}

// checkLocally runs the server's own checks on an order that is too malformed to send, so that its
// author need not mend it twice. What it cannot check is found on the next try.
func checkLocally(ctx context.Context, api *client.Client, order client.WorkOrderCreateInput) []fault.Fault {
	current, err := api.Factory(ctx, order.Factory)
	if client.CodeOf(err) == client.CodeNotFound {
		return []fault.Fault{UnknownFactory(ctx, api, order.Factory)}
	} else if err != nil {
		return nil
	}
	factory, err := definition.ParseStored([]byte(current.Definition), document.MaxSentBytes)
	if err != nil {
		return nil
	}
	var items []work.ItemSpec
	for _, item := range order.Items {
		items = append(items, work.ItemSpec{Key: item.Key, Title: item.Title, Intake: item.Intake, DependsOn: item.DependsOn})
	}
	return work.CheckItems(factory, items, nil)
}

// UnknownFactory words the fault of a factory that does not exist.
func UnknownFactory(ctx context.Context, api *client.Client, name string) fault.Fault {
	var names []string
	for factory, err := range api.Factories(ctx) {
		if err == nil { // The fault stands without a suggestion.
			names = append(names, factory.Name)
		}
	}
	advice := cmp.Or(document.Suggest(name, names), "; apply its definition first")
	return fault.Fault{Path: "factory", Message: fmt.Sprintf("there is no factory %q%s", name, advice)}
}
