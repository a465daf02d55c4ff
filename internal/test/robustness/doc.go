// Package robustness holds the tests that try to break Andon's promises, and no other code.
//
// The seeded simulation drives the real engine on one goroutine, with a clock that it moves and
// a store that fails when it says so. A seed is all that is needed to replay a failure.
package robustness
