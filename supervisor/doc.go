// Package supervisor is the ladder that stuck work climbs: a workflow's supervisor, then the
// factory's, then a person. Whoever is asked can only choose among the options that code has
// checked, and no decision passes downward.
//
// The rules are functions of a [Situation], with no I/O:
//
//   - rungs.go: whose turn it is, the limits, and where a decision goes next
//   - options.go: who may choose what, when, and what carries it out
//
// A failed run that its station has given up on goes this way:
//
//  1. review.go finds the stuck card, and opens a decision (decision.go).
//  2. turn.go asks that rung's supervisor, unless a limit or a missing agent passes it up. A person
//     answers through person.go.
//  3. stale.go holds an answer back if what it rests on has changed.
//  4. choice.go carries the answer out, or opens the next rung's decision.
//
// Two more things can open a decision or follow from one: the scan (scan.go, alerts.go) and
// replans (replan.go, planner.go, plan.go).
//
// Its Go API is the server's own, and may change in any release. Programs use the package client.
package supervisor
