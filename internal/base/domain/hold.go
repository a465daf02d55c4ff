package domain

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// HoldKind is why a queue is held, which decides how the hold ends.
type HoldKind string

// The kinds of hold.
const (
	// HoldQuota is for a failure that said when to try again.
	HoldQuota HoldKind = "QUOTA"
	// HoldFailures is for several pieces that failed alike.
	HoldFailures HoldKind = "FAILURES"
	// HoldNoWorker is for a queue whose workers are lost or away.
	HoldNoWorker HoldKind = "NO_WORKER"
)

// HoldEnding is why a hold ended.
type HoldEnding string

// The ways that a hold ends.
const (
	EndedByProbe  HoldEnding = "PROBE_SUCCEEDED"
	EndedByWorker HoldEnding = "WORKER_RETURNED"
	EndedByPerson HoldEnding = "PERSON"
	EndedEmpty    HoldEnding = "NO_CARDS"
)

// Reason says it in words.
func (e HoldEnding) Reason() string {
	switch e {
	case EndedByProbe:
		return "the card that it tried got through"
	case EndedByWorker:
		return "a worker has asked for work"
	case EndedByPerson:
		return "a person says so"
	default:
		return "it has no card left to try"
	}
}

// Hold keeps a queue's cards waiting for the end of one cause, which none of them is to blame for.
type Hold struct {
	ID    string   `json:"id"`
	Queue string   `json:"queue"`
	Kind  HoldKind `json:"kind"`
	// Failure is the latest that it has excused, and Since when the first one came.
	Failure Failure   `json:"failure"`
	Since   time.Time `json:"since"`
	// Likenesses are those of the failures that it excuses, and Stations where they came.
	// Only a success at one of these stations shows that the cause is over.
	Likenesses []string `json:"likenesses"`
	Stations   []string `json:"stations"`

	// Cards counts those that wait, and OrderIDs lists their orders, whose clocks are stopped.
	Cards    int      `json:"cards"`
	OrderIDs []string `json:"orderIds,omitempty"`

	// NextTryAt is when a probe is due. It is nil while one is out, and for a hold that only waits for a worker.
	NextTryAt *time.Time `json:"nextTryAt,omitempty"`
	// ProbeID is the one run that may be claimed, and ProbeClaims how often it had been before.
	ProbeID      string `json:"probeId,omitempty"`
	ProbeClaims  int    `json:"probeClaims,omitempty"`
	FailedProbes int    `json:"failedProbes,omitempty"`

	// Stragglers are the runs that were under way when it ended. It is kept to excuse them.
	Ended      bool     `json:"ended,omitempty"`
	Stragglers []string `json:"stragglers,omitempty"`
}

// Keeps reports whether a queued run must wait for it. Failures that name no outage may be one
// station's own, so the queue's other stations go on until they fail alike. A nil hold keeps nothing.
func (h *Hold) Keeps(runID, station string) bool {
	return h != nil && h.ProbeID != runID && (h.Kind != HoldFailures || slices.Contains(h.Stations, station))
}

// Reason says what holds the queue, in words that stay the same while the cause does.
func (h *Hold) Reason() string {
	switch h.Kind {
	case HoldQuota:
		return "a quota is spent"
	case HoldNoWorker:
		return "it has no worker"
	default:
		return "several cards failed alike"
	}
}

// Summary gives the cause, the number of cards and the next try, in one line.
func (h *Hold) Summary() string {
	cards := fmt.Sprintf("%d cards wait", h.Cards)
	if h.Cards == 1 {
		cards = "1 card waits"
	}
	next := "It resumes when a worker asks for work."
	switch {
	case h.ProbeID != "":
		next = "One card is being tried, and all resume if it succeeds."
	case h.NextTryAt != nil:
		next = "One card will be tried at " + h.NextTryAt.UTC().Format(time.RFC3339) + "."
	}
	return fmt.Sprintf("The queue %s is held, since %s: %s. %s. %s", h.Queue, h.Reason(), cards, strings.TrimSuffix(h.Failure.String(), "."), next)
}

// Holds are a factory's holds. A queue has at most one that is open.
type Holds []Hold

// On returns the queue's open hold, or nil.
func (all Holds) On(queue string) *Hold {
	return all.find(func(h Hold) bool { return h.Queue == queue && !h.Ended })
}

// Open returns the hold with an ID, or nil if it has ended.
func (all Holds) Open(id string) *Hold {
	return all.find(func(h Hold) bool { return h.ID == id && !h.Ended })
}

// Outlived returns the hold that ended while a run was under way, or nil.
func (all Holds) Outlived(runID string) *Hold {
	return all.find(func(h Hold) bool { return slices.Contains(h.Stragglers, runID) })
}

// Delay reports whether any card of an order waits for a hold.
func (all Holds) Delay(orderID string) bool {
	return all.find(func(h Hold) bool { return slices.Contains(h.OrderIDs, orderID) }) != nil
}

func (all Holds) find(matches func(Hold) bool) *Hold {
	if i := slices.IndexFunc(all, matches); i >= 0 {
		return &all[i]
	}
	return nil
}

// Setback is a card's latest series of alike failures, with what they have cost it. A hold gives that back.
type Setback struct {
	Queue   string `json:"queue"`
	Station string `json:"station"`
	// Failure is the latest, which came to RunID. A success after At shows that its cause is not shared.
	Failure Failure   `json:"failure"`
	RunID   string    `json:"runId"`
	At      time.Time `json:"at"`
	// Since is when the first came, and Earlier the card's last failure until then.
	Since   time.Time `json:"since"`
	Earlier *Failure  `json:"earlier,omitempty"`
	// Witness is set unless the card has been in so many holds that it may be their cause.
	Witness bool `json:"witness,omitempty"`
	// Excused is set if the latest failure was, as it came, and HoldID if that was for a hold that had begun.
	Excused bool   `json:"excused,omitempty"`
	HoldID  string `json:"holdId,omitempty"`

	// Runs are the workers' and supervisors' runs that they took.
	Runs         []string       `json:"runs,omitempty"`
	Retries      int            `json:"retries,omitempty"`
	WorkflowAsks map[string]int `json:"workflowAsks,omitempty"`
	FactoryAsks  int            `json:"factoryAsks,omitempty"`
}
