package view

import (
	"context"
	"time"

	"github.com/andon/andon/client"
)

// Worker is a worker with its factory.
type Worker struct {
	Factory string `json:"factory"`
	client.Worker
}

// ReadWorkers lists the workers of one factory, or of all if the name is empty.
func ReadWorkers(ctx context.Context, api *client.Client, name string) ([]Worker, error) {
	factories, err := readFactories(ctx, api, name)
	if err != nil {
		return nil, err
	}
	all := []Worker{}
	for _, factory := range factories {
		workers, err := api.Workers(ctx, factory.Name)
		if err != nil {
			return nil, err
		}
		for _, worker := range workers {
			all = append(all, Worker{factory.Name, worker})
		}
	}
	return all, nil
}

// Workers lists workers, each with what it holds and when it was last seen.
func Workers(workers []Worker, now time.Time) string {
	if len(workers) == 0 {
		return "No worker has asked for work in the last week. Start one with `andon worker`.\n"
	}
	var p page
	p.linef("NAME\tFACTORY\tQUEUE\tRUNNING\tPAUSED\tLAST SEEN")
	for _, worker := range workers {
		seen := span(max(0, now.Sub(worker.LastSeenAt)).Truncate(time.Second)) + " ago"
		if !worker.Present {
			seen += ", gone"
		}
		p.linef("%s\t%s\t%s\t%d\t%d\t%s", worker.Name, worker.Factory, worker.Queue, worker.Running, worker.Paused, seen)
	}
	return p.String()
}
