package gate

import (
	"context"
	"encoding/json"
	"strings"
	"time"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/spec/loop"
	"github.com/andon/andon/internal/spec/policy"
	"github.com/andon/andon/internal/storage/evidence"
	"github.com/andon/andon/internal/storage/store"
	"github.com/andon/andon/recovery"
)

// What is said before and after the evidence of a loop. A stop's words are also the next run's.
const (
	warningOpening = "You are in a loop, so this call was not made. "
	warningAdvice  = "\nRepeating it will not help. Find the cause and change something, try another way, or say what blocks you. " +
		"If you are waiting for something, sleep between tries. If you go on like this, you will be stopped."
	refusalOpening = "You are still in a loop, so this call was not made. "
	refusalAdvice  = "\nStop, and tell your user what blocks you. The call is refused until something has changed or a minute has passed."
	stopAdvice     = "\nThe agent was warned of this loop, and went on. Mend the cause or take another way: repeating these calls will not help."
)

// EndsTurn reports whether the agent of a conversation should now hand back to its user.
func (a Answer) EndsTurn() bool {
	return a.Verdict == domain.VerdictRejected && strings.HasPrefix(a.Reason, refusalOpening)
}

// recentCalls are kept in the run's row, which each attempt and receipt reads and writes anyway.
func recentCalls(run *ent.Run) (watch loop.Watch) {
	if json.Unmarshal(run.RecentCalls, &watch) != nil {
		return loop.Watch{} // There are none yet.
	}
	return watch
}

func keepCalls(run *ent.Run, watch loop.Watch) {
	run.RecentCalls = nil
	if len(watch.Open) > 0 || len(watch.Seen) > 0 {
		run.RecentCalls, _ = json.Marshal(watch) // It holds only texts, numbers and the server's own times.
	}
}

// loopLimit is zero if loops are not looked for. It allows no action, so the current policy alone decides.
func (all policies) loopLimit() int {
	if all.current().Policy == nil {
		return 0
	}
	return all.current().LoopAfter
}

// noteCall remembers the proposal as a call that is under way, by the ID that its end will come with.
func (a *lockedAttempt) noteCall(id string, found findings) {
	if a.policies.loopLimit() > 0 {
		found.recent.Begin(id, found.call, a.tx.Now)
		keepCalls(a.run, found.recent)
	}
}

func noteEnd(run *ent.Run, id string, result loop.Result, now time.Time) {
	watch := recentCalls(run)
	watch.End(id, result, now)
	keepCalls(run, watch)
}

// rejectAsFailure rejects a proposal that the agent should not make again.
func (a *lockedAttempt) rejectAsFailure(found findings, reason string) {
	a.reject(reason)
	a.noteCall(a.ID, found)
	noteEnd(a.run, a.ID, loop.Result{Failed: true, Failure: "It was refused. " + domain.Excerpt(reason)}, a.tx.Now)
}

// breakLoop warns the agent by rejecting its call, since that is the one answer that every kind of agent reads.
func (a *lockedAttempt) breakLoop(ctx context.Context, row Row, found findings) error {
	if found.Verdict == policy.Deny {
		a.run.Denials++ // A loop buys no more denials than the policy allows.
	}
	calls := found.recent.Describe(found.call)
	if row == StopLooping {
		return a.stop(ctx, recovery.Reason{Code: recovery.Looping, Source: domain.SourceRuntime, Message: calls + stopAdvice})
	}
	fact, reason := "loop.refused", refusalOpening+calls+refusalAdvice
	if row == WarnLooping {
		fact, reason = "loop.warned", warningOpening+calls+warningAdvice
		found.recent.Warned = true
		keepCalls(a.run, found.recent)
	}
	a.reject(reason)
	a.record(fact, store.Data{"actionDigest": a.Proposal.ActionDigest, "loopAfter": a.policies.loopLimit(), "reasonDigest": evidence.Digest(reason)})
	return nil
}
