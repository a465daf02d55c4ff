package domain

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// Quorum is who must approve what a rule or a total asks about.
type Quorum struct {
	Approvals      int    `json:"approvals"`
	Group          string `json:"group,omitempty"`
	ExcludeOrderer bool   `json:"excludeOrderer,omitempty"`
}

// CountsPeople reports whether the quorum asks for more than any one approval, so that only people count.
func (q Quorum) CountsPeople() bool { return q.Approvals > 1 || q.Group != "" || q.ExcludeOrderer }

func (q Quorum) String() string {
	who := fmt.Sprintf("%d people", q.Approvals)
	if q.Approvals == 1 {
		who = "1 person"
	}
	if q.Group != "" {
		who += " of the group " + q.Group
	}
	if q.ExcludeOrderer {
		who += " who did not order the work"
	}
	return who
}

// Approver is someone who has approved a held action, as they were then.
type Approver struct {
	By      string `json:"by"`
	TokenID string `json:"tokenId"`
	// UserID is empty for a token that belongs to nobody.
	UserID string    `json:"userId,omitempty"`
	Groups []string  `json:"groups,omitempty"`
	At     time.Time `json:"at"`
}

// ApprovalTerms are what a held action needs, beyond one approval by anyone who may operate.
type ApprovalTerms struct {
	// Quorums must each be met. Each of them counts people.
	Quorums []Quorum `json:"quorums,omitempty"`
	// OrdererID is the person who ordered the work, if a quorum excludes them and one did.
	OrdererID string `json:"ordererId,omitempty"`
	// Totals names those that the action would pass, as its approvers are told.
	Totals []string `json:"totals,omitempty"`
}

// Plain reports whether there are no such terms, so that a standing grant or an agent's own prompt may answer.
func (t ApprovalTerms) Plain() bool { return len(t.Quorums) == 0 && len(t.Totals) == 0 }

// Who says whose approval the quorums call for.
func (t ApprovalTerms) Who() string {
	each := make([]string, len(t.Quorums))
	for i, quorum := range t.Quorums {
		each[i] = quorum.String()
	}
	return strings.Join(each, ", and ")
}

// Missing is the fewest further people who must approve. Each of the approvers is a different person.
func (t ApprovalTerms) Missing(approvers []Approver) (most int) {
	if len(approvers) == 0 {
		most = 1
	}
	for _, quorum := range t.Quorums {
		most = max(most, t.missingFrom(quorum, approvers))
	}
	return most
}

// Wants reports whether one more approver would count towards a quorum that is not met yet.
func (t ApprovalTerms) Wants(next Approver, approvers []Approver) bool {
	return slices.ContainsFunc(t.Quorums, func(quorum Quorum) bool {
		counted := func(earlier Approver) bool { return earlier.UserID == next.UserID && t.counts(quorum, earlier) }
		return t.counts(quorum, next) && !slices.ContainsFunc(approvers, counted) && t.missingFrom(quorum, approvers) > 0
	})
}

func (t ApprovalTerms) missingFrom(quorum Quorum, approvers []Approver) int {
	missing := quorum.Approvals
	for _, approver := range approvers {
		if t.counts(quorum, approver) {
			missing--
		}
	}
	return missing
}

func (t ApprovalTerms) counts(quorum Quorum, approver Approver) bool {
	return approver.UserID != "" && (quorum.Group == "" || slices.Contains(approver.Groups, quorum.Group)) &&
		(!quorum.ExcludeOrderer || approver.UserID != t.OrdererID)
}

// ApprovalRequest is a held action's terms, and who has approved it so far.
// An approval in it lasts as long as the request does: approvalLifetime starts only with the last.
type ApprovalRequest struct {
	ApprovalTerms
	Approvers []Approver `json:"approvers,omitempty"`
}

// Approval lets one exact action through once, in one run.
type Approval struct {
	ActionDigest string `json:"actionDigest"`
	// By names all who gave it. TokenID, UserID and At are those of the last.
	By      string    `json:"by"`
	TokenID string    `json:"tokenId"`
	UserID  string    `json:"userId,omitempty"`
	At      time.Time `json:"at"`
	ApprovalRequest
	// Action is the name of the action.
	Action string `json:"action,omitempty"`
	// RepeatsID is the earlier permit for the same action that the approver was shown, if any.
	RepeatsID string `json:"repeatsId,omitempty"`
	// Folder is where the agent said that the action would run, if it did.
	Folder string `json:"folder,omitempty"`
	// Used is set once it has given a permit, or a person has been asked about its action again.
	Used bool `json:"used,omitempty"`
	// Unclaimed is set while the permit that it gave has not been claimed.
	Unclaimed bool `json:"unclaimed,omitempty"`
	// Mentioned is set once a later request for approval has said that this one is unused.
	Mentioned bool `json:"mentioned,omitempty"`
	// Void is set by a restore, after which nobody knows whether it has been used.
	Void bool `json:"void,omitempty"`
}

// Outstanding reports whether the approver is still owed the action, or word that it was not carried out.
func (a Approval) Outstanding() bool { return (!a.Used && !a.Mentioned) || a.Unclaimed }

// Everyone lists who gave the approval. Only one that met a quorum has its Approvers.
func (a Approval) Everyone() []Approver {
	if len(a.Approvers) > 0 {
		return a.Approvers
	}
	return []Approver{{By: a.By, TokenID: a.TokenID, UserID: a.UserID, At: a.At}}
}
