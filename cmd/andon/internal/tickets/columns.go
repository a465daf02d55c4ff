package tickets

import (
	"slices"
	"strings"
	"unicode"
)

// The names of the columns that have a meaning, as [bare] spells them. Where a file has several of one kind,
// the earlier here is used, and the others reach the worker as any column does. Links are read from all.
var (
	keyColumns = []string{
		"key", "issuekey", "ticketkey", "identifier", "iid", "number", "issuenumber", "ticketnumber", "issueid", "ticketid", "taskid", "workitemid",
		"id", "ticket", "ref", "#", "no", "nr",
	}
	// Azure DevOps has a title for each level of a tree.
	titleColumns       = []string{"title", "summary", "subject", "issuetitle", "tickettitle", "taskname", "name", "task", "title1", "title2", "title3", "title4"}
	descriptionColumns = []string{"description", "body", "details", "desc", "reprosteps"}
	dependsColumns     = []string{
		"dependson", "depends", "dependencies", "dependency", "deps", "blockedby", "isblockedby", "blockers", "predecessors", "predecessor",
		"prerequisites", "requires", "after", "inwardissuelinkblocks",
	}
	blocksColumns = []string{"blocks", "blocking", "successors", "successor", "outwardissuelinkblocks"}
	stateColumns  = []string{"status", "state", "statuscategory", "resolution"}
	// closedColumns hold a date, or a yes.
	closedColumns = []string{"closed", "done", "closedat", "closedatutc", "resolved", "completed", "canceled", "cancelled", "archived"}

	closedStates = []string{
		"closed", "done", "resolved", "fixed", "complete", "completed", "finished", "merged", "released", "shipped",
		"canceled", "cancelled", "duplicate", "removed", "rejected", "declined", "archived", "wontdo", "wontfix", "notplanned",
	}
)

// words splits text at all that is no letter or digit, in lower case.
func words(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.In(r, unicode.L, unicode.N, unicode.M) })
}

// bare spells "Depends on", "dependsOn" and "DEPENDS_ON" alike.
func bare(name string) string {
	if name = strings.TrimSpace(name); name == "#" {
		return name
	}
	return strings.Join(words(name), "")
}

// inputName is what a worker knows a column as: "Due Date" is "due_date".
func inputName(name string) string {
	if joined := strings.Join(words(name), "_"); joined != "" {
		return joined
	}
	return name
}

// countKnown counts the kinds of column that a header has. Without a title it is no header, and has none.
func countKnown(header []string) (kinds int) {
	has := func(columns []string) bool {
		return slices.ContainsFunc(header, func(name string) bool { return slices.Contains(columns, bare(name)) })
	}
	if !has(titleColumns) {
		return 0
	}
	for _, columns := range [][]string{titleColumns, keyColumns, descriptionColumns, dependsColumns, blocksColumns, stateColumns} {
		if has(columns) {
			kinds++
		}
	}
	return kinds
}

func saysClosed(state string) bool { return slices.Contains(closedStates, bare(state)) }

// saysYes tells a tick or a date from "no", 0 and a figure such as 40%.
func saysYes(text string) bool {
	isDate := len(words(text)) > 2 && strings.ContainsAny(text, "123456789")
	return isDate || slices.Contains([]string{"true", "yes", "y", "x", "1", "✓", "✔", "✅"}, strings.ToLower(text))
}

// saysNothing knows how people write that a ticket has no links.
func saysNothing(text string) bool {
	return slices.Contains([]string{"", "none", "na", "no", "nothing", "null", "false"}, strings.Join(words(text), ""))
}
