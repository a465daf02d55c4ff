package view

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/andon/andon/client"
)

// Station sums up the workers' runs that ended at one station.
type Station struct {
	Factory   string `json:"factory"`
	Name      string `json:"name"`
	Runs      int    `json:"runs"`
	Completed int    `json:"completed"`
	// Steps counts what those runs put before the gate.
	Steps int `json:"steps"`
	// MedianSeconds is of their time spent running, without the waits in a queue or for a person.
	MedianSeconds float64 `json:"medianSeconds"`
	// Failures counts the other runs by their code.
	Failures map[string]int `json:"failures"`

	worked []float64
}

// readStations lists stations in the order in which work first reached them.
func readStations(ctx context.Context, api *client.Client, orders []Order, since time.Time) ([]Station, error) {
	stations := []Station{}
	ended := slices.DeleteFunc(client.RunStatusValues(), func(status client.RunStatus) bool {
		return status == client.RunStatusQueued || status == client.RunStatusRunning || status == client.RunStatusPaused
	})
	for _, order := range orders {
		for run, err := range api.RunReports(ctx, client.RunFilter{WorkOrderID: order.ID, Kind: []client.RunKind{client.RunKindWorker}, Status: ended}) {
			if err != nil {
				return nil, err
			}
			if run.EndedAt == nil || run.EndedAt.Before(since) {
				continue
			}
			i := slices.IndexFunc(stations, func(s Station) bool { return s.Factory == order.Factory.Name && s.Name == run.Station })
			if i < 0 {
				i, stations = len(stations), append(stations, Station{Factory: order.Factory.Name, Name: run.Station, Failures: map[string]int{}})
			}
			stations[i].count(run)
		}
	}
	for i, station := range stations {
		if slices.Sort(station.worked); len(station.worked) > 0 {
			stations[i].MedianSeconds = station.worked[len(station.worked)/2]
		}
	}
	return stations, nil
}

func (s *Station) count(run client.RunReport) {
	s.Runs++
	s.Steps += run.Usage.Steps
	if run.ClaimNumber > 0 { // One that no worker took says nothing of how long the work takes.
		s.worked = append(s.worked, run.WorkedSeconds)
	}
	if run.Status == client.RunStatusCompleted {
		s.Completed++
	} else {
		s.Failures[cmp.Or(run.FailureCode, string(run.Status))]++
	}
}
