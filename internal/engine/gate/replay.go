package gate

import (
	"context"
	"time"

	"github.com/andon/andon/ent"
	entattempt "github.com/andon/andon/ent/attempt"
	entcard "github.com/andon/andon/ent/card"
	"github.com/andon/andon/ent/observation"
	entrun "github.com/andon/andon/ent/run"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/base/fault"
	"github.com/andon/andon/internal/base/secret"
	"github.com/andon/andon/internal/spec/definition"
	"github.com/andon/andon/internal/spec/policy"
	"github.com/andon/andon/internal/storage/allowance"
)

const (
	replayBatch = 50
	// maxReplayed and maxChanges bound one replay. It looks at the newest proposals first.
	maxReplayed = 50_000
	maxChanges  = 500
)

// ReplayRequest is a draft definition, and which recorded proposals to try it on.
type ReplayRequest struct {
	Definition string
	// Policy, if set, leaves out the runs of other policies.
	Policy string
	Since  *time.Time
}

// Replay is what a draft's hard policy would have said of recorded proposals.
type Replay struct {
	Proposals int
	// Changes are newest first.
	Changes []*RulingChange
	// Complete is false if older proposals were not looked at.
	Complete bool
}

// RulingChange is a proposal that the draft rules on differently, or gives another effect.
type RulingChange struct {
	Attempt *ent.Attempt
	Ruling  domain.Ruling
	Reason  string
	Effect  policy.Effect
}

// Replay judges recorded proposals under the request's draft, which the caller has parsed.
// It changes nothing and asks no guardian. Rules see each card as it is now.
func (s *Service) Replay(ctx context.Context, draft *definition.Factory, request ReplayRequest) (*Replay, error) {
	current, err := s.Factories.Get(ctx, s.Store.Read, draft.Name)
	if err != nil {
		return nil, err
	}
	recorded := s.Store.Read.Attempt.Query().Where(entattempt.Factory(draft.Name), entattempt.RulingNEQ(""), entattempt.HasRunWith(entrun.ErasedAtIsNil())).
		Order(ent.Desc(entattempt.FieldID)).Limit(replayBatch).WithRun()
	if name := request.Policy; name != "" {
		if draft.Policies[name] == nil && current.Definition.Policies[name] == nil {
			return nil, fault.Missing("policy", name)
		}
		recorded.Where(entattempt.HasRunWith(entrun.PolicyEQ(name)))
	}
	if request.Since != nil {
		recorded.Where(entattempt.CreatedAtGTE(*request.Since))
	}

	replay := &Replay{}
	hasRoom := allowance.InBatches(ctx)
	for page := recorded.Clone(); !replay.Complete && replay.Proposals < maxReplayed && len(replay.Changes) < maxChanges && hasRoom(replay.bytes()); {
		attempts, err := page.All(ctx)
		if err != nil {
			return nil, err
		}
		if err := s.replay(ctx, replay, draft.Policies, current.Definition.Policies, attempts); err != nil {
			return nil, err
		}
		if replay.Complete = len(attempts) < replayBatch; !replay.Complete {
			page = recorded.Clone().Where(entattempt.IDLT(attempts[len(attempts)-1].ID))
		}
	}
	return replay, nil
}

// bytes is about what the changes keep in memory.
func (r *Replay) bytes() (total int) {
	for _, change := range r.Changes {
		total += len(change.Attempt.Proposal.Arguments) + len(change.Attempt.Message)
	}
	return total
}

func (s *Service) replay(ctx context.Context, into *Replay, policies, current map[string]*policy.Policy, attempts []*ent.Attempt) error {
	situations, err := situationsOf(ctx, s.Store.Read, attempts)
	if err != nil {
		return err
	}
	for i, attempt := range attempts {
		run, proposal, in := attempt.Edges.Run, exactly(attempt.Proposal), situations[i]
		r := policies[run.Policy].Judge(proposal, in)
		changed := rulingOf(r) != attempt.Ruling || r.Effect != attempt.Effect
		if changed && secret.HasMask(string(proposal.Arguments)) {
			// The mask may be the cause, and not the draft.
			now := current[run.Policy].Judge(proposal, in)
			changed = rulingOf(r) != rulingOf(now) || r.Effect != now.Effect
		}
		if into.Proposals++; changed {
			into.Changes = append(into.Changes, &RulingChange{Attempt: attempt, Ruling: rulingOf(r), Reason: r.Reason, Effect: r.Effect})
		}
	}
	return nil
}

// situationsOf returns what rules can see of each recorded attempt, which was loaded with its run. Cards are as they are now.
func situationsOf(ctx context.Context, db *ent.Client, attempts []*ent.Attempt) ([]policy.Situation, error) {
	var cardIDs, observationIDs []string
	for _, attempt := range attempts {
		cardIDs, observationIDs = append(cardIDs, attempt.Edges.Run.CardID), append(observationIDs, attempt.ObservationID)
	}
	cards, err := indexed(db.Card.Query().Where(entcard.IDIn(cardIDs...)).All(ctx))
	if err != nil {
		return nil, err
	}
	seen, err := indexed(db.Observation.Query().Where(observation.IDIn(observationIDs...)).All(ctx))
	situations := make([]policy.Situation, len(attempts))
	for i, attempt := range attempts {
		run := attempt.Edges.Run
		situations[i] = situationOf(run, cards[run.CardID], seen[attempt.ObservationID])
	}
	return situations, err
}

func indexed[R ent.Row](rows []R, err error) (map[string]R, error) {
	byID := make(map[string]R, len(rows))
	for _, row := range rows {
		byID[row.RowID()] = row
	}
	return byID, err
}
