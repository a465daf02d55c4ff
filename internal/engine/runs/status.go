package runs

import (
	"cmp"
	"encoding/json"
	"time"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/storage/evidence"
	"github.com/andon/andon/internal/storage/store"
)

// SetStatus moves a live run to a status and keeps its clocks true: only a running run has a
// lease and spends time, and a pause stops its time-out. Any change voids its unclaimed permits,
// and has the gate look for a loop afresh: a person or another worker has had a hand in it.
func SetStatus(run *ent.Run, status domain.RunStatus, now time.Time) {
	if run.WorkingSince != nil {
		run.Worked += now.Sub(*run.WorkingSince)
		run.LastQueue, run.ReleasedAt = run.Queue, new(now)
	}
	run.Status, run.WorkingSince, run.LeaseExpiresAt, run.ReviewAt = status, nil, nil, nil
	run.SilentAt = nil
	run.Epoch++
	run.RecentCalls = nil

	switch status {
	case domain.RunRunning:
		run.WorkingSince, run.StartedAt = new(now), cmp.Or(run.StartedAt, new(now))
		run.DueAt, run.TimeLeft = domain.StartClock(run.DueAt, run.TimeLeft, now)
		RenewLease(run, now)
		NoteActivity(run, now)
		if StandsAlone(run) || len(run.Approvals) > 0 {
			run.ReviewAt = new(now) // The gate knows the policy, and sets the true time.
		}
	case domain.RunPaused:
		run.DueAt, run.TimeLeft = domain.StopClock(run.DueAt, run.TimeLeft, now)
	case domain.RunQueued:
		run.DueAt, run.TimeLeft, run.CredentialHash = nil, 0, ""
	default:
		run.DueAt, run.TimeLeft, run.EndedAt = nil, 0, new(now)
	}
}

// Start sets a new or queued run going.
func Start(tx *store.Tx, run *ent.Run) {
	SetStatus(run, domain.RunRunning, tx.Now)
	fact := "run.started"
	if run.ClaimNumber > 1 {
		fact = "run.claimed"
	}
	tx.Record(run.ID, fact, store.Data{
		"kind": run.Kind, "factory": run.Factory, "definitionVersion": run.DefinitionVersion, "policy": run.Policy,
		"workOrderId": run.OrderID, "cardId": run.CardID, "station": run.Station, "queue": run.Queue,
		"memory": run.Notes, "taskDigest": evidence.Digest(run.Task),
	})
}

// Complete ends a running run in success.
func Complete(tx *store.Tx, run *ent.Run) {
	SetStatus(run, domain.RunCompleted, tx.Now)
	acceptServiceReceipts(tx, run)
	artifacts, _ := json.Marshal(run.Artifacts) // They were read from JSON.
	tx.Record(run.ID, "run.completed", evidence.WithDigests(tx, store.Data{}, "artifactsDigest", artifacts))
}
