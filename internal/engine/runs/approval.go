package runs

import (
	"slices"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/internal/base/domain"
)

// OutstandingApproval returns an approval whose action the run has not begun, or nil.
func OutstandingApproval(run *ent.Run) *domain.Approval {
	i := slices.IndexFunc(run.Approvals, domain.Approval.Outstanding)
	if i < 0 {
		return nil
	}
	return &run.Approvals[i]
}

// RetireApproval ends the approval of an action that has been claimed, or that a person is being asked about again.
func RetireApproval(run *ent.Run, actionDigest string) {
	for i := range run.Approvals {
		if approval := &run.Approvals[i]; approval.ActionDigest == actionDigest {
			approval.Used, approval.Unclaimed = true, false
		}
	}
}
