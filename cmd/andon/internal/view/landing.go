package view

import (
	"fmt"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/andon/andon/client"
	"github.com/andon/andon/cmd/andon/internal/landing"
	"github.com/andon/andon/internal/agent/worktree"
	"github.com/andon/andon/internal/base/plaintext"
)

// shortCommit is how much of a commit's ID is shown.
const shortCommit = 10

// Change shows an item's diff under its key.
func Change(change landing.Change) string {
	var p page
	if change.Status == client.WorkOrderItemStatusFinished {
		p.linef("=== %s: %s", change.Key, change.Title)
	} else {
		p.linef("=== %s: %s (%s, not finished)", change.Key, change.Title, words(change.Status))
	}
	if change.Note != "" {
		p.linef("Note: %s", change.Note)
	}
	if change.Diff == "" {
		return p.String() + "No change.\n\n"
	}
	// What would only be dropped from a log is part of the change here, and the reader must see it.
	visible := strings.NewReplacer("\r\n", "\n", "\r", "␍", "\x1b", "␛")
	return p.String() + plaintext.Block(visible.Replace(change.Diff+"\n")) + "\n"
}

// Landing shows what came of each item but those that had landed before, and ends with what is left to do.
func Landing(report landing.Report) string {
	var (
		p         page
		kinds     []string
		counts    = map[string]int{}
		conflicts []conflict
	)
	for _, outcome := range report.Items {
		kind, more := landingWords(outcome)
		if counts[kind]++; counts[kind] == 1 {
			kinds = append(kinds, kind)
		}
		if outcome.Status != client.LandingStatusLanded || !outcome.Earlier {
			p.linef("  %s\t%s\t%s", outcome.Key, kind, joined("; ", more, outcome.URL, outcome.Note))
		}
		if outcome.Status == client.LandingStatusConflict {
			conflicts = append(conflicts, conflict{outcome.Key, outcome.CardID, outcome.Branch})
		}
	}
	for i, kind := range kinds {
		kinds[i] = fmt.Sprintf("%d %s", counts[kind], kind)
	}
	if len(report.Unfinished) > 0 {
		kinds = append(kinds, fmt.Sprintf("%d not finished (%s)", len(report.Unfinished), someKeys(report.Unfinished)))
	}
	p.section("On %s: %s.", report.Branch, joined(", ", kinds...))
	if len(report.Unfiltered) > 0 {
		p.linef("These git filters could run the items' code, and were not applied: %s.", strings.Join(report.Unfiltered, ", "))
	}
	p.resolve(report.OrderID, conflicts)
	return p.String()
}

func landingWords(outcome landing.Outcome) (kind, more string) {
	switch outcome.Status {
	case client.LandingStatusLanded:
		if outcome.Earlier {
			return "already landed", ""
		}
		return "landed", plaintext.Head(outcome.Commit, shortCommit) + " " + title(outcome.Title)
	case client.LandingStatusPullRequest:
		if outcome.Earlier {
			return "already open", ""
		}
		return "opened", ""
	case client.LandingStatusConflict:
		return "in conflict", detail(strings.Join(outcome.Files, ", "))
	case client.LandingStatusBlocked:
		return "blocked", "it builds on " + someKeys(outcome.BlockedBy)
	default:
		return words(outcome.Status), ""
	}
}

// conflict is an item that cannot be merged into a branch.
type conflict struct{ key, cardID, branch string }

// unlanded shows how to resolve the conflicts of an inbox entry.
func (p *page) unlanded(orderID string, items []client.UnlandedItem) {
	var conflicts []conflict
	for _, item := range items {
		if item.Card != nil && item.Landing != nil && item.Landing.Status == client.LandingStatusConflict {
			conflicts = append(conflicts, conflict{item.Key, item.Card.ID, item.Landing.Branch})
		}
	}
	p.resolve(orderID, conflicts)
}

// resolve has a person merge an item into their own branch. For a pull request, the remote's is merged into the item's.
func (p *page) resolve(orderID string, conflicts []conflict) {
	if len(conflicts) == 0 {
		return
	}
	p.linef("  In the repository, merge each, fix its files and commit. Then land again:")
	land := "order land " + orderID
	for _, c := range conflicts {
		if !strings.HasPrefix(c.branch, worktree.TrackingPrefix) {
			p.linef("    git merge %s  # %s, on %s", worktree.BranchOf(c.cardID), c.key, c.branch)
		} else if branch, err := syntax.Quote(c.branch, syntax.LangBash); err == nil {
			p.linef("    git -C %s merge %s  # %s", worktree.DirInShell(c.cardID), branch, c.key)
			land = "order land " + orderID + " --pr"
		}
	}
	p.commands([]string{land})
}

// Cleaned says how many worktrees were removed, and why each other was kept.
func Cleaned(workspaces []landing.Workspace) string {
	var p page
	kept := slices.DeleteFunc(slices.Clone(workspaces), func(w landing.Workspace) bool { return w.Kept == "" })
	for _, workspace := range kept {
		p.linef("  %s\tkept\t%s", workspace.Key, workspace.Kept)
	}
	p.section("Removed %s, and kept %d.", Count(len(workspaces)-len(kept), "worktree"), len(kept))
	return p.String()
}
