package servertest

import "github.com/andon/andon/client"

// Grant reads the offer for a run's held call, and confirms it as a person.
func (w *World) Grant(input client.GrantCreateInput) client.NewGrant {
	w.t.Helper()
	input.Code = Must(w.OfferGrant(w.t.Context(), client.GrantOfferInput{RunID: input.RunID, Scope: input.Scope, Narrow: input.Narrow}))(w.t).Code
	return Must(w.CreateGrant(w.t.Context(), input))(w.t)
}
