// Package recovery stops runs, says why, and resumes them when a person may.
//
// One table maps a reason code to everything else (table.go). What a model or a worker wrote is
// shown, and decides nothing.
//
// [Stop] is the only way in which a run stops. A paused one goes on when [Check] allows a person's
// recovery, and its holder then calls [runs.Service.Attach] for a new credential. While an action's
// outcome is unknown nothing resumes it: [runs.RecordReceipt] is what settles that.
//
// Its Go API is the server's own, and may change in any release. Programs use the package client.
package recovery
