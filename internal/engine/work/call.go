package work

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/spec/definition"
)

// call opens a child at each intake that has not finished one in this entry. If any intake
// refuses, it opens none.
func (p *Piece) call(card *ent.Card, call *definition.Call, notBefore time.Time) {
	var outstanding []definition.Route
	for _, intake := range call.Intakes {
		earlier := p.Card(card.Children[intake.String()])
		if earlier != nil && earlier.Status == domain.CardDone {
			continue
		}
		// Reopening is a retry, not an entry, so the loop check does not apply to it.
		why := unmetPrerequisite(p.Order.Definition.Station(intake), card)
		if earlier == nil {
			why = p.Refusal(card, intake, ByStation)
		}
		if why != "" {
			p.fail(card, p.Refuse(card, intake.String(), why), false)
			return
		}
		outstanding = append(outstanding, intake)
	}
	if len(outstanding) == 0 && p.gathered(card) {
		// Only its handoff failed. Gathering again would take what a child inherited for new work.
		p.handOn(card)
		return
	}

	card.Awaits = domain.AwaitChildren
	card.DueAt = new(notBefore.Add(call.Within))
	if card.Children == nil {
		card.Children = map[string]string{}
	}
	for _, intake := range outstanding {
		if card.Children[intake.String()] == "" {
			p.Entries[p.entryKey(intake)]++
			p.Called = append(p.Called, intake.String())
		}
		child := p.open(&ent.Card{
			ID: domain.CardID.New(), ParentID: card.ID, Title: card.Title, Input: card.Input,
			Artifacts: maps.Clone(card.Artifacts), Guidance: card.Guidance,
		}, intake)
		card.Children[intake.String()] = child.ID
	}
	// Children start only once all are open, since a child may be a call itself.
	for _, intake := range outstanding {
		p.enter(p.Card(card.Children[intake.String()]), intake, notBefore)
	}
}

// gathered reports whether all the card's children have finished, so that it has their results.
func (p *Piece) gathered(card *ent.Card) bool {
	for _, id := range card.Children {
		if p.Card(id).Status != domain.CardDone {
			return false
		}
	}
	return true
}

// ExtendCall gives a calling card a fresh limit, after which the scan finds it overdue.
func (p *Piece) ExtendCall(card *ent.Card) {
	card.DueAt, card.TimeLeft = new(p.Order.Tx.Now.Add(p.Station(card).Call.Within)), 0
}

// finishCall moves a calling card on, or fails it, once no child is live. It reports whether it did.
func (p *Piece) finishCall(card *ent.Card) bool {
	if card.Awaits != domain.AwaitChildren {
		return false
	}
	var unfinished []string
	results := domain.Artifacts{}
	for _, intake := range slices.Sorted(maps.Keys(card.Children)) {
		switch child := p.Card(card.Children[intake]); child.Status {
		case domain.CardDone:
			for name, value := range child.Artifacts {
				// What a child only inherited must not undo what its sibling changed.
				if string(value) != string(card.Artifacts[name]) {
					results[name] = value
				}
			}
		case domain.CardDropped:
			if slices.Contains(p.Station(card).Call.Intakes, definition.ParseRoute(intake, "")) {
				unfinished = append(unfinished, intake)
			}
		default:
			return false
		}
	}
	if len(unfinished) > 0 {
		p.fail(card, domain.Failure{Code: domain.CodeCallFailed, Message: "The work at " + strings.Join(unfinished, " and ") + " was dropped."}, false)
		return true
	}
	card.Artifacts = merged(card.Artifacts, results)
	// Any dropped child is of an intake that the station no longer calls.
	maps.DeleteFunc(card.Children, func(_, id string) bool { return p.Card(id).Status == domain.CardDropped })
	p.handOn(card)
	return true
}
