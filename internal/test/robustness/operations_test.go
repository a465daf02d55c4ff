package robustness

import (
	"time"

	"github.com/andon/andon/internal/engine/configure"
)

// operation is something that can happen. It reports whether there was anything for it to happen to.
type operation struct {
	weight int
	do     func() bool
}

// operate does one thing that can be done now.
func (w *world) operate() {
	choices := []operation{
		{4, w.order}, {22, w.claim}, {1, w.startAlone}, {40, w.work}, {14, w.confirm},
		{14, w.attendToInbox}, {6, w.meddle}, {2, w.edit}, {5, w.wait}, {1, w.peekOften}, {1, w.tipOften}, {1, w.revokeGrant}, {2, w.erase}, {1, w.failOften},
	}
	if !w.thinking {
		choices = append(choices, operation{22, w.doJobs}, operation{6, w.sweep}, operation{12, w.rush}, operation{1, w.restore})
	}
	total := 0
	for _, choice := range choices {
		total += choice.weight
	}
	for done := false; !done; {
		roll := w.IntN(total)
		for _, choice := range choices {
			if roll -= choice.weight; roll < 0 {
				done = choice.do()
				break
			}
		}
	}
	w.reached["operations"]++
}

// rush has several workers' requests arrive at once, so that they are committed in batches. One fault may meet them all.
func (w *world) rush() bool {
	requests := make([]func(), 2+w.IntN(5))
	for i := range requests {
		do := pick(w.dice, w.claim, w.claim, w.work, w.work, w.work, w.work, w.confirm)
		requests[i] = func() { do() }
	}
	w.pending.Store(w.planFault(len(requests)))
	w.thinking, w.rushing = true, true
	w.Store.Together(requests...)
	w.thinking, w.rushing = false, false
	w.pending.Store(nil)
	return true
}

// doJobs loses the job that meets a fault, as the death of its process would.
func (w *world) doJobs() bool {
	_ = w.try("do a job", func() error { return w.Store.DoJob(w.owner) })
	return true
}

func (w *world) sweep() bool {
	_ = w.try("sweep", func() error { return w.Sweep(w.owner) })
	return true
}

// wait moves the clock. Deadlines then stay passed, and not acted on, until the next sweep.
func (w *world) wait() bool {
	w.elapsed.Add(int64(pick(w.dice, time.Second, 10*time.Second, 45*time.Second, 45*time.Second, 3*time.Minute, 25*time.Minute)))
	return true
}

func (w *world) edit() bool {
	if w.chance(0.3) {
		_ = w.try("set a note", func() error {
			_, err := w.Factories.SetNote(w.owner, factoryName, "lore", w.now().String(), nil)
			return err
		})
		return true
	}
	before := w.plan
	if w.chance(0.2) {
		w.plan = w.newPlan()
	}
	source := w.redefine()
	if w.insist("apply a definition", func(string) error {
		_, err := w.Factories.Apply(w.owner, configure.Draft{Source: source}, nil)
		return err
	}) != nil {
		w.plan = before // It would have removed a station that holds cards.
	}
	return true
}
