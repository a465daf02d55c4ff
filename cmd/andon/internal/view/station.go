package view

import "github.com/andon/andon/client"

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
}

func stationOf(factory string, s client.StationActivity) Station {
	failures := map[string]int{}
	for _, failure := range s.Failures {
		failures[failure.Code] += failure.Runs
	}
	return Station{Factory: factory, Name: s.Name, Runs: s.Runs, Completed: s.Completed, Steps: s.Steps, MedianSeconds: s.MedianSeconds, Failures: failures}
}
