package tickets

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/andon/andon/client"
	"github.com/andon/andon/cmd/andon/internal/orderfile"
	"github.com/andon/andon/internal/base/document"
	"github.com/andon/andon/internal/base/fault"
)

// maxTries bounds how often others may order some of the same tickets first.
const maxTries = 5

// Options say how a file is ordered.
type Options struct {
	Factory, Goal string
	// Intake is the factory's first if it is empty.
	Intake string
	Budget *client.BudgetInput
	// Backlog keeps apart the tickets of sources that use the same keys.
	Backlog string
	// Again holds the keys to order although they were ordered before or are closed, and Done those to take as closed.
	Again, Done []string
}

// nameOf returns a ticket's name across the factory's orders.
func (o Options) nameOf(key string) string {
	if o.Backlog == "" {
		return fold(key)
	}
	return fold(o.Backlog) + "//" + fold(key)
}

// Result is what came of ordering a file.
type Result struct {
	// WorkOrder is nil if nothing was left to order.
	*client.WorkOrder
	// Tickets are in the order of the file.
	Tickets []Outcome `json:"tickets"`
	Notes   []string  `json:"notes"`
}

// Order places one order with those of a file's tickets that are open and not ordered yet.
func Order(ctx context.Context, api *client.Client, file File, options Options) (result Result, err error) {
	if options.Intake, err = chooseIntake(ctx, api, options); err != nil {
		return result, err
	}
	for range maxTries {
		if result, err = try(ctx, api, file, options); client.CodeOf(err) != client.CodeConflict {
			break
		}
		if len(options.Again) > 0 { // Another try would repeat what someone else has just repeated.
			return result, errors.New("someone else has just ordered some of these tickets, so nothing was ordered; see `andon status`")
		}
	}
	return result, err
}

func try(ctx context.Context, api *client.Client, file File, options Options) (Result, error) {
	history, err := api.Tickets(ctx, options.Factory, file.names(options)...)
	if err != nil {
		return Result{}, err
	}
	plan := newPlan(file, options, history)
	if err := refuse(plan.faults...); err != nil {
		return Result{}, err
	}
	result := Result{Tickets: []Outcome{}, Notes: append(append([]string{}, file.Notes...), plan.notes...)}
	order := client.WorkOrderCreateInput{Factory: options.Factory, Goal: options.Goal, Budget: options.Budget}
	var places []place
	for _, ticket := range file.Tickets {
		outcome := plan.outcomes[fold(ticket.Key)]
		if result.Tickets = append(result.Tickets, outcome); outcome.Fate == Ordered {
			order.Items, places = append(order.Items, plan.items[fold(ticket.Key)]), append(places, ticket.place)
		}
	}
	if len(order.Items) == 0 {
		return result, nil
	}
	placed, err := api.CreateWorkOrder(ctx, order)
	if faults := orderfile.ServerFaults(err); len(faults) > 0 {
		return Result{}, refuse(atRows(faults, places)...)
	}
	result.WorkOrder = &placed
	return result, err
}

// names lists the tickets that earlier orders may have: the file's own, and those that it depends on, by key or by title.
func (f File) names(options Options) (names []string) {
	own := map[string]bool{}
	for _, ticket := range f.Tickets {
		own[ticket.Key], names = true, append(names, options.nameOf(ticket.Key))
	}
	for _, ticket := range f.Tickets {
		for _, link := range ticket.DependsOn {
			if !own[link.Key] {
				names = append(names, options.nameOf(link.Key), options.nameOf(keyFromTitle(link.Key)))
			}
		}
	}
	return names
}

// atRows moves the faults that the server found in items to the rows that they came from.
func atRows(faults []fault.Fault, places []place) []fault.Fault {
	for i, each := range faults {
		var item int
		var field string
		if _, err := fmt.Sscanf(each.Path, "items[%d].%s", &item, &field); err != nil || item >= len(places) {
			continue
		}
		if faults[i] = places[item].fault("its %s %s", field, each.Message); field == "dependsOn" {
			faults[i].Message = each.Message
		}
	}
	return faults
}

func chooseIntake(ctx context.Context, api *client.Client, options Options) (string, error) {
	factory, err := api.Factory(ctx, options.Factory)
	if client.CodeOf(err) == client.CodeNotFound {
		return "", fault.New(fault.NotFound, "%s", orderfile.UnknownFactory(ctx, api, options.Factory).Message)
	} else if err != nil {
		return "", err
	}
	var intakes []string
	for _, workflow := range factory.Workflows {
		intakes = append(intakes, workflow.Intakes...)
	}
	switch {
	case options.Intake == "" && len(intakes) > 0:
		return intakes[0], nil
	case slices.Contains(intakes, options.Intake):
		return options.Intake, nil
	default:
		return "", fault.New(fault.InvalidInput, "%s has no intake %.80q%s", factory.Name, options.Intake, document.Suggest(options.Intake, intakes))
	}
}
