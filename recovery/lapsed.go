package recovery

import (
	"slices"
	"time"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/internal/base/domain"
)

// LapsedApproval is an approval of a held action that no longer counts.
type LapsedApproval struct {
	By     string
	At     time.Time
	Reason string
}

// LapsedApprovals explains why a run asks for an approval that it was given: those that were counted towards
// its quorum, and those that once resumed it. The users are all who have not been removed.
func LapsedApprovals(run *ent.Run, users []*ent.User) (lapsed []*LapsedApproval) {
	if run.HeldProposal == nil {
		return nil
	}
	given := slices.Clone(requestOf(run).Approvers)
	for _, earlier := range run.Approvals {
		if earlier.ActionDigest == run.HeldProposal.ActionDigest {
			given = append(given, earlier.Everyone()...)
		}
	}
	seen := map[string]bool{"": true} // A token that is nobody's has no say to lose.
	for _, approver := range given {
		if why := whyLapsed(users, run.Factory, approver); why != "" && !seen[approver.UserID] {
			lapsed = append(lapsed, &LapsedApproval{By: approver.By, At: approver.At, Reason: why})
		}
		seen[approver.UserID] = true
	}
	return lapsed
}

func whyLapsed(users []*ent.User, factory string, approver domain.Approver) string {
	user, why := sayOf(users, factory, approver)
	if why != "" {
		return why
	}
	for _, group := range approver.Groups {
		if !slices.Contains(user.Groups, group) {
			return "they have left the group " + group
		}
	}
	return ""
}

// sayOf returns an approver's user, or says why their approval counts for nothing.
func sayOf(users []*ent.User, factory string, approver domain.Approver) (*ent.User, string) {
	switch i := slices.IndexFunc(users, func(user *ent.User) bool { return user.ID == approver.UserID }); {
	case i < 0 || (users[i].ShutOutAt != nil && !approver.At.After(*users[i].ShutOutAt)):
		return nil, "they were removed after they gave it"
	case !mayApprove(users[i], factory):
		return nil, "they may no longer approve in this factory"
	default:
		return users[i], ""
	}
}
