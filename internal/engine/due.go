package engine

import "github.com/andon/andon/internal/base/domain"

// selectAnyDue finds a row if any sweep of the factories, the work, the gate or the ladder could find one at the time $1.
// Nearly always there is none, and this is all that is asked. A new deadline needs a line here, or it is never swept.
const selectAnyDue = `SELECT 1 WHERE
	EXISTS (SELECT 1 FROM runs WHERE lease_expires_at <= $1) OR
	EXISTS (SELECT 1 FROM runs WHERE due_at <= $1) OR
	EXISTS (SELECT 1 FROM runs WHERE silent_at <= $1) OR
	EXISTS (SELECT 1 FROM runs WHERE review_at <= $1) OR
	EXISTS (SELECT 1 FROM permits WHERE due_at <= $1) OR
	EXISTS (SELECT 1 FROM cards WHERE awaits = '` + string(domain.AwaitSignal) + `' AND due_at <= $1) OR
	EXISTS (SELECT 1 FROM decisions WHERE due_at <= $1) OR
	EXISTS (SELECT 1 FROM replans WHERE due_at <= $1) OR
	EXISTS (SELECT 1 FROM factory_totals WHERE review_at <= $1) OR
	EXISTS (SELECT 1 FROM factories WHERE scan_due_at <= $1 OR catch_up_at <= $1 OR holds IS NOT NULL OR
		paused_with_all <> EXISTS (SELECT 1 FROM all_pauses WHERE ended_at IS NULL))`
