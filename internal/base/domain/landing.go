package domain

import (
	"encoding/hex"
	"time"
)

// CodeMergeConflict is the failure of a piece whose dependencies' commits cannot be merged.
// Trying again changes nothing, so it goes straight to a person.
const CodeMergeConflict = "MERGE_CONFLICT"

// Commits are a piece's own change: what lies between the commit that it started from and its last.
type Commits struct {
	Base string `json:"base"`
	Tip  string `json:"tip"`
}

// IsCommit reports whether text is the full ID of a git object, which git cannot take for an option or a ref.
func IsCommit(text string) bool {
	_, err := hex.DecodeString(text)
	return err == nil && (len(text) == 40 || len(text) == 64)
}

// LandingStatus is what came of merging a finished item.
type LandingStatus string

// The statuses of a landing.
const (
	LandingLanded      LandingStatus = "LANDED"
	LandingUnchanged   LandingStatus = "UNCHANGED"
	LandingPullRequest LandingStatus = "PULL_REQUEST"
	LandingConflict    LandingStatus = "CONFLICT"
	LandingBlocked     LandingStatus = "BLOCKED"
)

// Landing is what a person's `andon order land` last found for an item. The server sees no repository.
type Landing struct {
	Status LandingStatus `json:"status"`
	// Branch is the one that the item was to be merged into.
	Branch string `json:"branch,omitempty"`
	Commit string `json:"commit,omitempty"`
	URL    string `json:"url,omitempty"`
	// Files are those that conflict.
	Files []string `json:"files,omitempty"`
	// BlockedBy has the keys of the dependencies that did not land.
	BlockedBy []string  `json:"blockedBy,omitempty"`
	Dismissed bool      `json:"dismissed,omitempty"`
	At        time.Time `json:"at"`
}

// Unsettled reports whether a conflict keeps the item from landing, and no person has dismissed that.
func (l *Landing) Unsettled() bool {
	return l != nil && !l.Dismissed && (l.Status == LandingConflict || l.Status == LandingBlocked)
}

// LandingSubject is the subject of an order's inbox entry about conflicts. The order's own ID is another entry's.
func LandingSubject(orderID string) string { return orderID + "/landing" }
