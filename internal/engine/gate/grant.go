package gate

import (
	"context"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/internal/engine/grant"
	"github.com/andon/andon/internal/spec/pattern"
	"github.com/andon/andon/internal/spec/policy"
)

// findGrant returns the standing grant that covers the proposal, or nil. It looks only where one
// would change the table's answer, so that no other proposal costs a statement more.
func (a *lockedAttempt) findGrant(ctx context.Context, facts Facts, found findings) (*ent.Grant, error) {
	if facts.Granted = true; Decide(facts) != PermitGranted {
		return nil, nil
	}
	in, err := a.asSeen(found.situation)
	if err != nil {
		return nil, err
	}
	g, err := grant.Find(ctx, a.tx, a.run, a.policies.current().Digest(), a.policies.call(exactly(a.whole), in))
	if g == nil || err != nil {
		return nil, err
	}
	// A database that has gone back in time may not know that the grant has ended.
	return g, a.Restore.Confirm(ctx, a.tx)
}

// checkGrant refuses a permit whose grant has been revoked since it was issued, or has expired.
func (a *lockedAttempt) checkGrant(ctx context.Context) error {
	if a.Permit.GrantID == "" {
		return nil
	}
	g, err := grant.Lock(ctx, a.tx, a.run.Factory, a.Permit.GrantID)
	switch {
	case err != nil:
		return err
	case g.RevokedAt != nil:
		return errPermit("the standing grant that gave it has been revoked")
	case !g.ExpiresAt.After(a.tx.Now):
		return errPermit("the standing grant that gave it has expired")
	}
	return nil
}

// call lets a pattern try the policies on a proposal, and on its parts.
func (all policies) call(proposal policy.Proposal, in policy.Situation) pattern.Call {
	known := map[string]pattern.Finding{}
	return pattern.Call{Proposal: proposal, Situation: in, Judge: func(part policy.Proposal) pattern.Finding {
		found, ok := known[part.Digest]
		if !ok {
			found = all.find(proposal, part, in)
			known[part.Digest] = found
		}
		return found
	}}
}

func (all policies) find(whole, part policy.Proposal, in policy.Situation) (found pattern.Finding) {
	switch r := all.judge(part, in); r.Verdict {
	case policy.Allow:
		// Alone, the part must not have met a guardian or a person that the whole would go round.
		found.Allowed = !r.needsEachApproved() && (r.guardian == nil || all.judge(whole, in).guardian != nil)
	case policy.Ask:
		if len(r.Quorums) == 0 { // No pattern answers for a quorum.
			found.Asks = r.Asks
		}
	}
	return found
}

func (r ruling) needsEachApproved() bool { return r.exact && r.Effect == policy.EffectTransaction }
