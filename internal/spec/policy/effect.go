package policy

import "slices"

// Effect is how far an action reaches.
type Effect string

// The effects, from the mildest.
const (
	EffectRead        Effect = "READ"
	EffectLocal       Effect = "LOCAL"
	EffectWrite       Effect = "WRITE"
	EffectTransaction Effect = "TRANSACTION"
)

// Effects lists the effects from the mildest.
func Effects() []Effect {
	return []Effect{EffectRead, EffectLocal, EffectWrite, EffectTransaction}
}

// Outside reports whether the effect reaches beyond the workspace: a write or a transaction.
func (e Effect) Outside() bool { return e == EffectWrite || e == EffectTransaction }

// Stricter returns the effect that reaches further. An empty one is milder than any.
func Stricter(a, b Effect) Effect {
	if order := Effects(); slices.Index(order, b) > slices.Index(order, a) {
		return b
	}
	return a
}
