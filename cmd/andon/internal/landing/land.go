package landing

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/andon/andon/client"
)

// Skipped is the status of an item that did not land for another cause than a conflict. The server is not told of it.
const Skipped client.LandingStatus = "SKIPPED"

// recordLimit is how long the server has to take a report.
const recordLimit = 30 * time.Second

// Report is what came of landing an order.
type Report struct {
	OrderID string `json:"orderId"`
	// Branch is the one that the items were to be merged into.
	Branch string    `json:"branch"`
	Items  []Outcome `json:"items"`
	// Unfinished has the keys of the chosen items that are not ready to land.
	Unfinished []string `json:"unfinished,omitzero"`
	// Unfiltered names the person's filters that were not run on the files that were checked out.
	Unfiltered []string `json:"unfiltered,omitzero"`
}

// Outcome is what came of landing one finished item.
type Outcome struct {
	client.LandingInput
	Key    string `json:"key"`
	Title  string `json:"title"`
	CardID string `json:"cardId"`
	// Earlier is set if it was merged, or had its pull request, before this landing.
	Earlier bool `json:"earlier,omitzero"`
	// Note says why it was skipped.
	Note string `json:"note,omitzero"`
}

func outcomeOf(status client.LandingStatus) Outcome {
	return Outcome{LandingInput: client.LandingInput{Status: status}}
}

func skipped(format string, args ...any) Outcome {
	outcome := outcomeOf(Skipped)
	outcome.Note = fmt.Sprintf(format, args...)
	return outcome
}

func conflicting(files []string) Outcome {
	return Outcome{LandingInput: client.LandingInput{Status: client.LandingStatusConflict, Files: files}}
}

func landed(commit string, earlier bool) Outcome {
	return Outcome{LandingInput: client.LandingInput{Status: client.LandingStatusLanded, Commit: commit}, Earlier: earlier}
}

// Stuck reports whether the item is still to land.
func (o Outcome) Stuck() bool {
	return o.Status == client.LandingStatusConflict || o.Status == client.LandingStatusBlocked || o.Status == Skipped
}

// route is a way to a branch: by merges, or by pull requests.
type route interface {
	// find returns what has become of an item that the history does not show, or an outcome with no status.
	find(ctx context.Context, i *item) (Outcome, error)
	// send is given an item whose dependencies have all gone before it.
	send(ctx context.Context, i *item) (Outcome, error)
}

// walk takes an order's finished items along a route, each after those that it needs.
type walk struct {
	Order
	items     []*item
	unstarted []string
	history   history
	outcomes  map[*item]Outcome
	// stuck has, for an item, those that keep its commits from landing: itself, or the first ones that it builds on.
	stuck map[*item][]*item
}

func (o Order) newWalk(ctx context.Context, head string) (w *walk, err error) {
	if order, err := o.API.WorkOrder(ctx, o.ID); err != nil {
		return nil, err
	} else if order.Erasure != nil {
		return nil, errors.New("the order has been erased, so its items have no titles to be landed under; merge their branches with git")
	}
	w = &walk{Order: o, outcomes: map[*item]Outcome{}, stuck: map[*item][]*item{}}
	if w.items, w.unstarted, err = o.read(ctx); err != nil {
		return nil, err
	}
	w.history, err = o.historyOf(ctx, head, w.items)
	return w, err
}

// along returns what it has done so far, also if it fails.
func (w *walk) along(ctx context.Context, r route, branch string) (Report, error) {
	report := Report{OrderID: w.ID, Branch: branch, Items: []Outcome{}, Unfinished: w.unstarted}
	for _, i := range w.items {
		if !i.finished() {
			if i.chosen {
				report.Unfinished = append(report.Unfinished, i.key)
			}
			continue
		}
		obstacles := w.obstacles(i)
		outcome, err := w.settle(ctx, r, i, obstacles)
		if err != nil {
			return report, fmt.Errorf("%s: %w", i.key, err)
		}
		outcome.ItemID, outcome.Branch, outcome.Key, outcome.Title, outcome.CardID = i.id, branch, i.key, i.title, i.piece
		if w.outcomes[i] = outcome; i.chosen {
			report.Items = append(report.Items, outcome)
		}
		switch {
		case outcome.Status == client.LandingStatusLanded:
		case len(obstacles) > 0:
			w.stuck[i] = obstacles
		case outcome.Stuck():
			w.stuck[i] = []*item{i}
		}
	}
	return report, nil
}

func (w *walk) obstacles(i *item) (obstacles []*item) {
	for _, needed := range i.needs {
		for _, obstacle := range w.stuck[needed] {
			if !slices.Contains(obstacles, obstacle) {
				obstacles = append(obstacles, obstacle)
			}
		}
	}
	return obstacles
}

func (w *walk) settle(ctx context.Context, r route, i *item, obstacles []*item) (Outcome, error) {
	if i.unchanged() {
		left, err := w.uncommitted(ctx, i)
		if left != "" {
			return skipped("it has work that is %s", left), err
		}
		return outcomeOf(client.LandingStatusUnchanged), err
	}
	if commit, err := w.history.landedAs(ctx, i); commit != "" || err != nil {
		return landed(commit, true), err
	}
	if i.tip == "" {
		return skipped("%s", i.whereToFind()), nil
	}
	if outcome, err := r.find(ctx, i); outcome.Status != "" || err != nil {
		return outcome, err
	}
	switch {
	case len(obstacles) > 0:
		return w.heldUpBy(obstacles), nil
	case !i.chosen:
		return outcomeOf(Skipped), nil
	}
	// Its commits alone may not be what was tested.
	if left, err := w.uncommitted(ctx, i); left != "" || err != nil {
		return skipped("it has work that is %s", left), err
	}
	return r.send(ctx, i)
}

func (w *walk) heldUpBy(obstacles []*item) Outcome {
	blocked := outcomeOf(client.LandingStatusBlocked)
	for _, obstacle := range obstacles {
		if w.outcomes[obstacle].Status == client.LandingStatusConflict {
			blocked.BlockedBy = append(blocked.BlockedBy, obstacle.key)
		}
	}
	switch first := obstacles[0]; {
	case len(blocked.BlockedBy) > 0:
		return blocked
	case first.id == "":
		return skipped("it builds on %s of another order; land that first", first.key)
	case !first.chosen:
		return skipped("it builds on %s; name that too", first.key)
	default:
		return skipped("it builds on %s, which did not land", first.key)
	}
}

// record tells the server, also after an interrupt, since what was done stays done.
func (o Order) record(ctx context.Context, report Report) error {
	input := client.LandingRecordInput{WorkOrderID: o.ID}
	for _, outcome := range report.Items {
		if outcome.Status != Skipped {
			input.Landings = append(input.Landings, outcome.LandingInput)
		}
	}
	if len(input.Landings) == 0 {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), recordLimit)
	defer cancel()
	if err := o.API.RecordLandings(ctx, input); err != nil {
		return fmt.Errorf("the server was not told of this landing, so run it again: %w", err)
	}
	return nil
}
