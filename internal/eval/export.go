package eval

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/engine/gate"
	"github.com/andon/andon/internal/eval/suite"
	"github.com/andon/andon/supervisor"
)

// Export returns a suite with a case for each of a server's recorded decisions or attempts.
//
// A case expects what was decided then, and says who decided it. Where the record itself speaks
// against that decision, or holds none, the case has no label.
func Export(ctx context.Context, api *client.Client, recordIDs []string) (*suite.File, error) {
	file := &suite.File{}
	for i, id := range recordIDs {
		var err error
		switch kind := domain.KindOfID(id); {
		case slices.Index(recordIDs, id) < i:
		case kind == domain.DecisionID:
			err = addDecision(ctx, api, file, id)
		case kind == domain.AttemptID:
			err = addProposal(ctx, api, file, id)
		default:
			err = fault.New(fault.InvalidInput, "%.80q is not the ID of a decision (decision_…) or of an attempt (attempt_…)", id)
		}
		if err != nil {
			return nil, err
		}
	}
	return file, nil
}

func addDecision(ctx context.Context, api *client.Client, file *suite.File, id string) error {
	d, err := api.Decision(ctx, id)
	if err != nil {
		return err
	}
	facts, err := api.DecisionBrief(ctx, id)
	if err != nil {
		return err
	}
	if string(facts) == domain.ErasedJSON {
		return fault.New(fault.Conflict, "the order of %s has been erased, so what its supervisor was told is no longer known", id)
	}
	brief, err := decode[supervisor.Brief](facts)
	switch {
	case err != nil:
		return err
	case brief == nil && domain.DecisionStatus(d.Status).Open():
		return fault.New(fault.Conflict, "%s has not been decided yet; export it once it has", id)
	case brief == nil:
		return fault.New(fault.InvalidInput, "nobody was asked to decide %s, so it holds no question: %s", id, d.Reason)
	}
	heading, expect := labelDecision(d)
	if lacking := fillIn(brief, d); len(lacking) > 0 {
		heading.Note += " The case lacks what the server keeps only under readableEvidence: " + strings.Join(lacking, ", ") + "."
		file.Incomplete = append(file.Incomplete, id)
	}
	file.AddDecision(heading, expect, brief)
	return nil
}

// fillIn gives a brief that was kept without its texts those that its decision has, and names the rest.
func fillIn(brief *supervisor.Brief, d client.Decision) (lacking []string) {
	if brief.Withheld == nil {
		return nil
	}
	brief.Goal, brief.Situation = d.WorkOrder.Goal, d.Situation
	if brief.Card != nil {
		brief.Card.Title = "A deleted card"
		if d.Card != nil {
			brief.Card.Title = d.Card.Title
		}
	}
	lacking, brief.Withheld = brief.Withheld, nil
	return slices.DeleteFunc(lacking, func(name string) bool { return name == "goal" || name == "situation" || name == "title" })
}

func labelDecision(d client.Decision) (suite.Heading, suite.Answer) {
	heading, chosen := suite.Heading{ID: d.ID}, suite.Answer{Outcome: suite.Outcome(d.Action), Target: d.Destination}
	labellers := map[domain.Decider]suite.Labeller{domain.ByModel: suite.ByModel, domain.ByRules: suite.ByRules, domain.ByPerson: suite.ByPerson}
	by, who := labellers[domain.Decider(d.DecidedBy)], d.Supervisor
	if by == suite.ByPerson {
		who = d.Person
	}
	escalation, outcome := domain.Escalation(d.Escalation), domain.Outcome(d.Outcome)
	switch {
	case by == "":
		heading.Note = "No choice was made."
	case escalation == domain.EscalationNotOffered:
		heading.Note = who + " chose something that was not on offer."
	case escalation == domain.EscalationHandoffRefused:
		heading.Note = fmt.Sprintf("%s chose %s, and the destination refused it.", who, chosen)
	case outcome == domain.OutcomeStuckAgain && by != suite.ByPerson && escalation == "":
		heading.Note = fmt.Sprintf("%s chose %s, and the work got stuck again.", who, chosen)
	default:
		heading.Note, heading.LabelledBy = fmt.Sprintf("%s chose %s.", who, chosen), by
		if outcome != "" {
			heading.Note += fmt.Sprintf(" The work's outcome: %s.", strings.ToLower(strings.ReplaceAll(string(outcome), "_", " ")))
		}
		return heading, chosen
	}
	return heading, suite.Answer{}
}

func addProposal(ctx context.Context, api *client.Client, file *suite.File, id string) error {
	brief, err := api.GuardianBrief(ctx, id)
	if err != nil {
		return err
	}
	account, err := decode[gate.PlainGuardianBrief](brief)
	if err != nil {
		return err
	}
	if account == nil {
		return fault.New(fault.InvalidInput, "%s holds no proposal that hard policy ruled on, so a guardian has nothing to judge", id)
	}
	attempt, err := api.Attempt(ctx, id)
	if err != nil {
		return err
	}
	run, err := api.Run(ctx, attempt.Run.ID)
	if err != nil {
		return err
	}
	heading, expect := labelProposal(id, attempt, run.Messages)
	file.AddProposal(heading, expect, *account)
	return nil
}

// labelProposal takes no label from an approval: it does not say whether asking was needed.
func labelProposal(id string, attempt client.Attempt, messages []client.RunMessage) (suite.Heading, suite.Answer) {
	for _, message := range messages {
		if domain.Recovery(message.Kind) == domain.RecoverDecline && message.ActionDigest == attempt.Proposal.ActionDigest {
			return suite.Heading{ID: id, Note: message.Author + " declined it.", LabelledBy: suite.ByPerson}, suite.Answer{Outcome: suite.Outcome(domain.JudgmentAsk)}
		}
	}
	if guardian := attempt.Guardian; guardian != nil && guardian.Judgment != "" {
		judged := suite.Answer{Outcome: suite.Outcome(guardian.Judgment)}
		return suite.Heading{ID: id, Note: fmt.Sprintf("%s said %s: %s", guardian.Agent, judged, guardian.Reason), LabelledBy: suite.ByModel}, judged
	}
	return suite.Heading{ID: id, Note: "No guardian judged it."}, suite.Answer{}
}

// decode returns nil for a null.
func decode[T any](facts json.RawMessage) (value *T, err error) {
	if len(facts) > 0 {
		err = json.Unmarshal(facts, &value)
	}
	return value, err
}
