package server

import (
	"context"
	"fmt"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/internal/storage/invariant"
	"github.com/andon/andon/internal/storage/store"
)

// Audit checks one snapshot of the whole database against Andon's guarantees. It changes nothing, and a server may be running.
func Audit(ctx context.Context, config Config) []Finding {
	const subject = "guarantees"
	var report invariant.Report
	err := store.Inspect(ctx, config.store(), func(db *ent.Client) (err error) {
		report, err = invariant.Check(ctx, db)
		return err
	})
	var findings []Finding
	for _, violation := range report.Violations {
		findings = append(findings, Finding{Subject: subject, Detail: violation.String()})
	}
	switch {
	case err != nil:
		return append(findings, Finding{Subject: subject, Detail: fmt.Sprintf("the database cannot be checked: %v; start this version's server on it first", err)})
	case len(findings) > 0:
		return findings
	}
	return []Finding{{Subject: subject, OK: true, Detail: fmt.Sprintf("all hold (orders: %d, runs: %d, signed events: %d)", report.Orders, report.Runs, report.Events)}}
}
