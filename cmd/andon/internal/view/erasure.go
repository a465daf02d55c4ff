package view

import (
	"cmp"
	"context"
	"strings"

	"github.com/andon/andon/client"
)

// Erasable is an order or a run that may be erased.
type Erasable struct {
	ID string `json:"id"`
	client.ErasurePlan
	Erasure *client.Erasure `json:"erasure"`

	// about is its goal or its task. A result leaves it out, since a script's log would keep it.
	about    string
	unlanded int
}

// ReadErasable reads the order or the run whose ID is given, and is refused if that cannot be erased.
func ReadErasable(ctx context.Context, api *client.Client, orderID, runID string) (Erasable, error) {
	if runID != "" {
		plan, err := api.RunErasurePlan(ctx, runID)
		if err != nil {
			return Erasable{}, err
		}
		run, err := api.Run(ctx, runID)
		return Erasable{ID: runID, ErasurePlan: plan, Erasure: run.Erasure, about: run.Task}, err
	}
	plan, err := api.WorkOrderErasurePlan(ctx, orderID)
	if err != nil {
		return Erasable{}, err
	}
	order, err := api.WorkOrder(ctx, orderID)
	if err != nil {
		return Erasable{}, err
	}
	report, err := api.OrderReport(ctx, orderID)
	return Erasable{ID: orderID, ErasurePlan: plan, Erasure: order.Erasure, about: order.Goal, unlanded: report.Landings.ToLand}, err
}

// Done reports whether erasing it would remove nothing that was not asked for before.
func (e Erasable) Done() bool { return e.Erasure != nil && len(e.Continuations) == 0 }

// Question says what will go and what will stay, and ends where the answer is typed.
func (e Erasable) Question() string {
	var p page
	p.linef("%s  %s", e.ID, detail(e.about))
	p.field("erases", "every text of "+e.counts())
	p.field("along with", strings.Join(e.Continuations, "\n"))
	p.field("keeps", "IDs, statuses, figures, digests and signed events\nnames, such as those of people, actions and signals")
	if e.unlanded > 0 {
		p.field("not landed", Count(e.unlanded, "item")+", which `andon order land` will then refuse")
	}
	p.origin(e.ErasurePlan)
	return p.String() + "\nThis cannot be undone. Erase it? [y/N] "
}

// Answer says what has gone.
func (e Erasable) Answer() string {
	var p page
	p.linef("%s has no texts left in %s.", e.ID, e.counts())
	p.erasure(e.Erasure)
	p.field("along with", strings.Join(e.Continuations, "\n"))
	p.origin(e.ErasurePlan)
	return p.String()
}

func (e Erasable) counts() string {
	var parts []string
	for _, of := range []struct {
		count int
		noun  string
	}{{e.Items, "item"}, {e.Runs, "run"}, {e.Attempts, "attempt"}, {e.Decisions, "decision"}, {e.Grants, "standing grant"}} {
		if of.count > 0 {
			parts = append(parts, Count(of.count, of.noun))
		}
	}
	return strings.Join(parts, ", ")
}

func (p *page) origin(plan client.ErasurePlan) {
	if plan.HasOrigin {
		p.field("came from", cmp.Or(plan.OriginID, "an order in another factory")+", which has the same goal, title and input until you erase it too")
	}
}

// erasure adds a field for work that has been erased.
func (p *page) erasure(e *client.Erasure) {
	if e == nil {
		return
	}
	text := stamp(e.CreatedAt) + " by " + cmp.Or(e.By, "the retention period")
	if !e.Finished {
		text += ", and not finished yet"
	}
	p.field("erased", text)
}
