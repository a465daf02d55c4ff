package supervisor

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/engine/factory"
	"github.com/andon/andon/internal/spec/definition"
	"github.com/andon/andon/internal/storage/evidence"
	"github.com/andon/andon/internal/storage/feed"
	"github.com/andon/andon/internal/storage/store"
)

// The seven things that an answer rests on. If one changes while a model thinks, the answer is stale.
// A stale answer counts against no limit, and resuming an order refreshes what only its pause made stale.
const (
	requirements  = "the requirements"
	destinations  = "the offered destinations"
	prerequisites = "the destinations' prerequisites"
	orderState    = "the work order's state"
	assignments   = "the assignments"
	memory        = "the memory"
	policy        = "the policy"
)

// facts holds the digests of each thing's parts.
type facts map[string][]string

func addFact[T any](f facts, thing string, part T) {
	f[thing] = append(f[thing], evidence.DigestJSON(part))
}

// changedIn lists the things that differ in a later reading.
func (f facts) changedIn(later facts) []string {
	all := maps.Clone(f)
	maps.Copy(all, later)
	return slices.DeleteFunc(slices.Sorted(maps.Keys(all)), func(thing string) bool { return slices.Equal(f[thing], later[thing]) })
}

func (l *orderLadder) factsOf(ctx context.Context, s Situation) (facts, error) {
	f, factoryDefinition := facts{}, l.order.Definition
	addFact(f, orderState, l.order.Held())
	for _, limit := range s.limits() {
		addFact(f, policy, limit.most)
	}
	var notes []string
	if agent := factoryDefinition.Agents[s.supervisor()]; agent != nil && agent.Enabled {
		addFact(f, assignments, []string{agent.Name, agent.Instructions})
		addFact(f, policy, l.Inference.ModelsOf(factoryDefinition, agent))
		notes = agent.Memory
	}
	if s.Card != nil {
		station := s.Piece.Station(s.Card)
		addStationFacts(f, s.Card, station)
		addFact(f, policy, []string{station.Policy, factoryDefinition.Policies[station.Policy].Digest()})
		addDestinationFacts(f, s)
		notes = slices.Concat(notes, station.Memory)
	}
	read, err := factory.Notes(ctx, l.tx.Client, l.order.Factory, notes)
	if err != nil {
		return nil, err
	}
	addFact(f, memory, factory.Refs(read))
	return f, nil
}

func addStationFacts(f facts, card *ent.Card, station *definition.Station) {
	addFact(f, requirements, []string{card.Title, string(card.Input)})
	addFact(f, requirements, slices.Sorted(slices.Values(station.Produces)))
	for _, check := range station.Checks {
		addFact(f, requirements, check.Condition.Text)
	}
	addFact(f, assignments, station.Roster())
}

func addDestinationFacts(f facts, s Situation) {
	options := s.Options(s.Decision.Tier)
	for _, option := range options {
		if option.Destination != "" {
			addFact(f, destinations, option)
		}
	}
	addFact(f, prerequisites, s.prerequisitesOf(options))
}

// markStale leaves a decision open, and its piece supervised, for a person to settle or refresh.
func (l *orderLadder) markStale(s Situation, changed []string) {
	d := s.Decision
	s.countAsks(-1)
	d.Status, d.StaleByPause = domain.DecisionStale, l.order.Held() && slices.Equal(changed, []string{orderState})
	d.Reason = "This changed while " + d.Supervisor + " was deciding: " + strings.Join(changed, ", ") + "."
	l.record(d, "decision.stale", store.Data{"changed": changed, "runId": d.RunID})
	feed.Publish(l.tx, domain.TopicDecisions, domain.Updated, d.Factory, d.ID)
	l.putInInbox(d, domain.InboxStaleDecision, andThen(d.Situation, d.Reason))
}

// refresh asks a stale decision's question anew, at the same rung.
func (l *orderLadder) refresh(ctx context.Context, d *ent.Decision) error {
	l.cancel(d, d.Reason+" It was asked again.")
	child := childOf(d, d.Tier, domain.TriggerRefresh)
	if piece := l.order.Piece(d.PieceID); piece != nil {
		// What a person or the scan said stands. A failure is described from the card as it is now.
		if card := piece.Card(d.CardID); card.Cause != nil && card.Cause.Trigger == d.Origin {
			child.Situation = describeStuckCard(card)
		}
	}
	return l.raise(ctx, child)
}
