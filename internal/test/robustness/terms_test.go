package robustness

import (
	"context"
	"fmt"

	"github.com/andon/andon/ent"
	entrun "github.com/andon/andon/ent/run"
	entuser "github.com/andon/andon/ent/user"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/engine/access"
	"github.com/andon/andon/internal/engine/gate"
)

// addTerms gives a policy a quorum, and totals that are soon spent.
func (w *world) addTerms(policy object) {
	const amount = `action in ["pay", "wire", "post", "tip"] ? arguments.invoice : 0`
	quorum := object{"ask": `action == "tip" && arguments.invoice == 0`, "approvals": 2, "excludeOrderer": w.chance(0.5)}
	if w.chance(0.5) {
		quorum["group"] = "finance"
	}
	policy["actions"].(object)["tip"] = object{"effect": "write"}
	policy["rules"] = append(policy["rules"].([]object), quorum)
	policy["totals"] = object{
		"all":  object{"sum": amount, "max": pick(w.dice, 12, 40), "per": pick(w.dice, "2m", "1h"), "approvals": pick(w.dice, 1, 1, 2)},
		"each": object{"sum": amount, "by": "action", "max": 20.5, "per": "30m"},
	}
}

// staff returns those who have not been removed. It adds people until there are enough for any quorum.
func (w *world) staff() []*ent.User {
	for {
		if present := all(w, w.db.User.Query().Where(entuser.RemovedAtIsNil())); len(present) >= 4 {
			return present
		}
		hired := len(all(w, w.db.User.Query()))
		request := access.UserRequest{Name: fmt.Sprintf("person%c%d", 'a'+hired%26, hired), Role: domain.RoleOperator}
		if hired%4 > 0 {
			request.Groups = []string{"finance"}
		}
		_ = w.try("add a person", func() error { return errorOf(w.Tokens.AddUser(w.owner, request)) })
	}
}

// somebody is the context of one of the staff.
func (w *world) somebody() context.Context {
	person := pick(w.dice, w.staff()...)
	return access.With(w.t.Context(), access.Caller{TokenID: person.Name, Name: person.Name, UserID: person.ID, Groups: person.Groups, Role: person.Role})
}

// approve has several people try if a quorum is needed, and at times the same one twice.
func (w *world) approve(run *ent.Run, digest string) error {
	if run.ApprovalRequest == nil {
		return errorOf(w.Recovery.Approve(w.owner, run.ID, digest, run.Stop.ID))
	}
	if len(run.ApprovalRequest.Totals) > 0 {
		w.reached["held for a total"]++
	}
	for range 1 + w.IntN(5) {
		person := w.somebody()
		_ = w.try("approve as a person", func() error {
			now, err := w.Recovery.Approve(person, run.ID, digest, run.Stop.ID)
			if err == nil && now.Status == domain.RunRunning && len(run.ApprovalRequest.Quorums) > 0 {
				w.reached["approved by a quorum"]++
			}
			return err
		})
	}
	if w.chance(0.15) {
		leaver := pick(w.dice, w.staff()...)
		w.doOneOf(deed{"remove a person", func() error { return errorOf(w.Tokens.RemoveUser(w.owner, leaver.ID)) }})
		w.reached["approver removed"]++
	}
	return nil
}

// tipOften has a new agent wear the totals out, and ask for what takes two people.
func (w *world) tipOften() bool {
	earlier := len(w.shifts)
	if w.startAlone(); len(w.shifts) <= earlier {
		return true
	}
	s := w.shifts[earlier]
	for range 3 {
		tip := gate.Action{Action: "tip", Arguments: fmt.Appendf(nil, `{"invoice": %d}`, pick(w.dice, 0, 5, 6, 7))}
		for range 2 {
			s.last = &tip
			_ = w.attempt(s) // Its run may be paused.
			if run := all(w, w.db.Run.Query().Where(entrun.ID(s.run.ID)))[0]; run.HeldProposal != nil {
				w.doOneOf(deed{"approve", func() error { return w.approve(run, run.HeldProposal.ActionDigest) }})
			}
			w.attach(s)
		}
	}
	return true
}
