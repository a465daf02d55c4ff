// Package runs is a run's ordinary life: its lock, its lease, its status, what it has observed, and the
// receipts of its actions. How a run stops, and how a person recovers it, is in the package recovery.
package runs
