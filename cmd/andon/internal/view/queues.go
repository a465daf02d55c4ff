package view

import (
	"context"

	"github.com/andon/andon/client"
)

// Queue is a queue with its factory.
type Queue struct {
	Factory string `json:"factory"`
	client.Queue
	// Paused is set while its factory is.
	Paused bool `json:"paused"`
	// CapHold is set while its factory has reached a cap, which holds all of its queues.
	CapHold *client.CapHold `json:"capHold"`
}

// ReadQueues lists the queues of one factory, or of all if the name is empty.
func ReadQueues(ctx context.Context, api *client.Client, name string) ([]Queue, error) {
	factories, err := readFactories(ctx, api, name)
	if err != nil {
		return nil, err
	}
	all := []Queue{}
	for _, factory := range factories {
		queues, err := api.Queues(ctx, factory.Name)
		if err != nil {
			return nil, err
		}
		budget, err := api.FactoryBudget(ctx, factory.Name)
		if err != nil {
			return nil, err
		}
		for _, queue := range queues {
			all = append(all, Queue{Factory: factory.Name, Queue: queue, Paused: factory.Paused, CapHold: budget.CapHold})
		}
	}
	return all, nil
}

// Queues lists queues, and then why each that is held is.
func Queues(queues []Queue) string {
	if len(queues) == 0 {
		return "No factory has a queue. Apply one with `andon apply`.\n"
	}
	var p page
	p.linef("QUEUE\tFACTORY\tQUEUED\tRUNNING\tSTATE")
	for _, queue := range queues {
		state := "open"
		if queue.Paused {
			state = "paused"
		} else if queue.Hold != nil || queue.CapHold != nil {
			state = "held"
		}
		p.linef("%s\t%s\t%d\t%d\t%s", queue.Name, queue.Factory, queue.Queued, queue.Running, state)
	}
	for i, queue := range queues {
		if hold := queue.CapHold; hold != nil && (i == 0 || queues[i-1].Factory != queue.Factory) {
			p.section("HELD in %s, since %s", queue.Factory, stamp(hold.Since))
			p.linef("  %s", hold.Summary)
		}
		if hold := queue.Hold; hold != nil {
			p.section("HELD in %s, since %s", queue.Factory, stamp(hold.Since))
			p.linef("  %s", hold.Summary)
			p.commands([]string{resumeQueueCommand(queue.Factory, queue.Name)})
		}
	}
	return p.String()
}

func resumeQueueCommand(factory, queue string) string {
	return "queue resume " + queue + " --factory " + factory
}
