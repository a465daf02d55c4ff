package robustness

import (
	"slices"

	"github.com/andon/andon/ent"
	"github.com/andon/andon/internal/base/domain"
	"github.com/andon/andon/internal/engine/gate"
)

// failOften has an agent keep making one call that fails, whatever it is told.
func (w *world) failOften() bool {
	gated := slices.DeleteFunc(slices.Clone(w.shifts), func(s *shift) bool { return s.run.Policy == "" })
	return withOne(w.dice, gated, func(s *shift) {
		action := gate.Action{Action: "look"}
		for range 2 + w.IntN(7) {
			var answer gate.Answer
			if w.insist("attempt again", func(key string) (err error) {
				answer, err = w.Gate.Submit(s.ctx, gate.Attempt{Proposal: &gate.Proposal{Action: action}, Claim: true}, key)
				return err
			}) != nil {
				return
			}
			if permit := answer.Permit; permit != nil {
				w.claims = append(w.claims, &claim{Permit: permit, ctx: s.ctx})
				w.receive("receipt FAILED", func() (*ent.Permit, error) {
					return w.Gate.Receive(s.ctx, permit.ID, gate.Receipt{Status: domain.ReceiptFailed})
				})
			}
		}
	})
}
