// Package invariant checks a database against what Andon promises.
//
// It shares no rule with the engine. It reads the rows and the signed events, and works out for
// itself what must be true of them, so that a mistake in a rule is not repeated in its check.
package invariant

import (
	"context"
	"errors"
	"fmt"

	"github.com/andon/andon/ent"
)

// Name is one promise.
type Name string

// The promises.
const (
	OneDecision   Name = "a piece of work has at most one open decision"
	WithinLimits  Name = "no limit is exceeded"
	WithinBudget  Name = "nothing starts on a spent budget"
	NeverStuck    Name = "no work is quietly stuck"
	OneProbe      Name = "a held queue is in the inbox, and lets only its probe through"
	ClaimedOnce   Name = "no permit or once key is claimed twice"
	NeverRepeated Name = "nothing runs again while a dispatch is unresolved"
	WithinGrant   Name = "a standing grant gives no permit beyond its terms"
	WithinTotal   Name = "no total is passed without a person"
	QuorumMet     Name = "each quorum is met by different people"
	ErasedWhole   Name = "only work at rest is erased, and no text of it is left"
	EndsAreFinal  Name = "nothing leaves a terminal state"
	EvidenceHolds Name = "every chain verifies, and agrees with the rows"
	FeedIsWhole   Name = "the feed has no gap"
)

// Violation is one place where a promise is broken.
type Violation struct {
	Invariant Name   `json:"invariant"`
	Subject   string `json:"subject"`
	Detail    string `json:"detail"`
}

func (v Violation) String() string {
	return fmt.Sprintf("%s %s (%s)", v.Subject, v.Detail, v.Invariant)
}

// Report is what a check found, and how much it read.
type Report struct {
	Violations []Violation `json:"violations"`
	Orders     int         `json:"orders"`
	Runs       int         `json:"runs"`
	Events     int         `json:"events"`
}

func (r *Report) failf(invariant Name, subject, format string, args ...any) {
	r.Violations = append(r.Violations, Violation{invariant, subject, fmt.Sprintf(format, args...)})
}

// ofRows hold at every moment, and need no history.
var ofRows = []func(*ledger){
	(*ledger).checkSupervisions, (*ledger).checkCards, (*ledger).checkDecisions, (*ledger).checkRuns, (*ledger).checkOrder, (*ledger).checkInbox,
	(*ledger).checkTotal, (*ledger).checkWithheld,
}

// ofHistory replay the signed events.
var ofHistory = []func(*ledger){
	(*ledger).replayDecisions, (*ledger).replayAsks, (*ledger).replayReplans, (*ledger).replayPermits, (*ledger).replayDispatches,
	(*ledger).replayRuns, (*ledger).replayCards, (*ledger).replayOrder, (*ledger).replayGranted, (*ledger).replayTerms, (*ledger).replayErasure,
}

// Check reads the whole database, one order at a time. Give it one snapshot, or a database that nothing writes to.
func Check(ctx context.Context, db *ent.Client) (Report, error) {
	c, err := newChecker(ctx, db)
	if err != nil {
		return Report{}, err
	}
	err = c.eachLedger(ctx, everything, func(l *ledger) error {
		for _, check := range ofRows {
			check(l)
		}
		if whole, err := l.loadHistory(ctx); !whole || err != nil {
			return err // Nothing follows from a broken chain, which has been reported.
		}
		for _, replay := range ofHistory {
			replay(l)
		}
		return errors.Join(l.checkBudgets(ctx), l.checkErased(ctx))
	})
	for _, check := range []func(context.Context) error{c.checkHolds, c.checkCapHolds, c.checkFactories, c.checkGrants, c.checkCharges, c.checkOtherChains, c.checkOnceKeys, c.checkFeed} {
		if err == nil {
			err = check(ctx)
		}
	}
	return *c.Report, err
}

// CheckLive is the quick part of [Check]: how the work that has not ended stands now.
func CheckLive(ctx context.Context, db *ent.Client) (Report, error) {
	c, err := newChecker(ctx, db)
	if err != nil {
		return Report{}, err
	}
	err = c.eachLedger(ctx, onlyLive, func(l *ledger) error {
		for _, check := range ofRows {
			check(l)
		}
		return nil
	})
	if err == nil {
		err = errors.Join(c.checkHolds(ctx), c.checkCapHolds(ctx))
	}
	return *c.Report, err
}
