package recovery

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/andon/andon/ent"
	entuser "github.com/andon/andon/ent/user"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/engine/access"
	"github.com/andon/andon/internal/engine/inbox"
	"github.com/andon/andon/internal/storage/store"
)

// Approvers is how a held action stands with the people who must approve it.
type Approvers struct {
	// Needed says who must approve, and Missing is the fewest who still must.
	Needed  string
	Missing int
	// Approved leaves out those whose approvals no longer count.
	Approved []domain.Approver
	// StillCan names the people whose approvals would count.
	StillCan []string
	// Refusal says why the caller's would not, or is "".
	Refusal string
}

// ApproversOf returns nil unless a run holds an action for a quorum. The users are all who have not been removed.
func ApproversOf(caller access.Caller, run *ent.Run, users []*ent.User) *Approvers {
	request := requestOf(run)
	if len(request.Quorums) == 0 {
		return nil
	}
	request.Approvers = standingAmong(users, run.Factory, request.Approvers)
	state := &Approvers{Needed: request.Who(), Missing: request.Missing(request.Approvers), Approved: request.Approvers, StillCan: []string{}}
	for _, user := range users {
		if mayApprove(user, run.Factory) && request.Wants(domain.Approver{UserID: user.ID, Groups: user.Groups}, request.Approvers) {
			state.StillCan = append(state.StillCan, user.Name)
		}
	}
	state.Refusal = refusalOf(caller, request)
	return state
}

func requestOf(run *ent.Run) domain.ApprovalRequest {
	if run.ApprovalRequest == nil {
		return domain.ApprovalRequest{}
	}
	return *run.ApprovalRequest
}

// countApproval adds the caller's approval to a locked run's request. It returns that once it is complete, and nil until then.
func countApproval(ctx context.Context, tx *store.Tx, run *ent.Run) (*domain.ApprovalRequest, error) {
	request, err := withCaller(ctx, tx.Client, run, tx.Now)
	if err != nil || len(request.Quorums) == 0 {
		return &request, err
	}
	missing := request.Missing(request.Approvers)
	tx.Record(run.ID, "approval.given", store.Data{"stopId": run.Stop.ID, "actionDigest": run.HeldProposal.ActionDigest, "missing": missing})
	if missing == 0 {
		return &request, nil
	}
	run.ApprovalRequest = &request
	inbox.Touch(tx, run.ID)
	return nil, nil
}

// withCaller returns a run's request as it would be with the caller's approval, or refuses one that would not count.
func withCaller(ctx context.Context, db *ent.Client, run *ent.Run, now time.Time) (request domain.ApprovalRequest, err error) {
	if request = requestOf(run); len(request.Quorums) == 0 {
		return request, nil
	}
	if request.Approvers, err = Standing(ctx, db, run.Factory, request.Approvers); err != nil {
		return request, err
	}
	caller := access.From(ctx)
	if why := refusalOf(caller, request); why != "" {
		return request, fault.New(fault.RecoveryNotAllowed, "this needs %s, and %s", request.Who(), why)
	}
	named := func(group string) bool {
		return slices.ContainsFunc(request.Quorums, func(quorum domain.Quorum) bool { return quorum.Group == group })
	}
	request.Approvers = slices.DeleteFunc(request.Approvers, func(earlier domain.Approver) bool { return earlier.UserID == caller.UserID })
	request.Approvers = append(request.Approvers, domain.Approver{By: caller.Name, TokenID: caller.TokenID, UserID: caller.UserID, Groups: only(caller.Groups, named), At: now})
	return request, nil
}

// refusalOf says why the caller's approval would not count, or is "". The request's approvers all still stand.
func refusalOf(caller access.Caller, request domain.ApprovalRequest) string {
	hasApproved := slices.ContainsFunc(request.Approvers, func(earlier domain.Approver) bool { return earlier.UserID == caller.UserID })
	switch {
	case !caller.Can(access.Operate):
		return "only an operator or an owner can approve"
	case caller.UserID == "":
		return "this token belongs to no person; use your own, from andon login or andon user add"
	case request.Wants(domain.Approver{UserID: caller.UserID, Groups: caller.Groups}, request.Approvers):
		return ""
	case hasApproved && request.Missing(request.Approvers) == 0:
		return "" // An approval that had lapsed counts again, and someone must set the run going.
	case hasApproved:
		return "you have approved it already"
	case caller.UserID == request.OrdererID:
		return "you ordered the work"
	}
	return "you are in no group whose approval is missing; yours are: " + cmp.Or(strings.Join(caller.Groups, ", "), "none")
}

// Standing returns the approvers who may still approve in a factory, each with the groups that they have
// not left since. It reads the people each time, so a removal holds on every replica once it has committed.
// An approval may count again once its person has the role, factory or group back, but never after a removal.
func Standing(ctx context.Context, db *ent.Client, factory string, approvers []domain.Approver) ([]domain.Approver, error) {
	var ids []string
	for _, approver := range approvers {
		if approver.UserID != "" {
			ids = append(ids, approver.UserID)
		}
	}
	if len(ids) == 0 {
		return slices.Clone(approvers), nil
	}
	users, err := db.User.Query().Where(entuser.IDIn(ids...), entuser.RemovedAtIsNil()).All(ctx)
	return standingAmong(users, factory, approvers), err
}

func standingAmong(users []*ent.User, factory string, approvers []domain.Approver) []domain.Approver {
	standing := []domain.Approver{}
	for _, approver := range approvers {
		if user, _ := sayOf(users, factory, approver); user != nil {
			approver.Groups = only(approver.Groups, func(group string) bool { return slices.Contains(user.Groups, group) })
			standing = append(standing, approver)
		}
	}
	return standing
}

func mayApprove(user *ent.User, factory string) bool {
	reach := access.Caller{Role: user.Role, Factories: user.Factories}
	return reach.Can(access.Operate) && reach.Reaches(factory)
}

func only(groups []string, keep func(string) bool) []string {
	return slices.DeleteFunc(slices.Clone(groups), func(group string) bool { return !keep(group) })
}

func namesOf(approvers []domain.Approver) string {
	names := make([]string, len(approvers))
	for i, approver := range approvers {
		names[i] = approver.By
	}
	return strings.Join(names, " and ")
}
