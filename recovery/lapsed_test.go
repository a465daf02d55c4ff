package recovery_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/recovery"
)

func TestEachLapsedApprovalOfAQuorumSaysWhy(t *testing.T) {
	t.Parallel()
	at, finance := time.Unix(100, 0), []string{"finance"}
	run := &ent.Run{Factory: "shop", HeldProposal: &domain.Proposal{}, ApprovalRequest: &domain.ApprovalRequest{}}
	for _, name := range []string{"stands", "removed", "restored", "moved", "left"} {
		run.ApprovalRequest.Approvers = append(run.ApprovalRequest.Approvers, domain.Approver{By: name, UserID: name, Groups: finance, At: at})
	}
	reasons := map[string]string{}
	for _, lapsed := range recovery.LapsedApprovals(run, []*ent.User{
		{ID: "stands", Role: domain.RoleOperator, Groups: finance},
		{ID: "restored", Role: domain.RoleOperator, Groups: finance, ShutOutAt: new(at.Add(time.Second))},
		{ID: "moved", Role: domain.RoleOperator, Groups: finance, Factories: []string{"other"}},
		{ID: "left", Role: domain.RoleOperator},
	}) {
		reasons[lapsed.By] = lapsed.Reason
	}
	require.Equal(t, map[string]string{
		"removed":  "they were removed after they gave it",
		"restored": "they were removed after they gave it",
		"moved":    "they may no longer approve in this factory",
		"left":     "they have left the group finance",
	}, reasons)
}
