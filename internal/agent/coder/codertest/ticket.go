// Package codertest stands in for a coding agent, or for its model. Either does what the ticket in
// its prompt tells it to, in steps such as "@do write a.txt hello". A step ends with its line, or at the next @.
//
// A step starts with whose it is:
//
//	@do      the implementer's, each time
//	@first   the implementer's, unless it is told of a failure
//	@again   the implementer's, if it is told of a failure
//	@review  the reviewer's, which approves unless a step says otherwise
//
// And goes on with one of these:
//
//	write FILE TEXT   writes a file, which is left uncommitted
//	run COMMAND       runs a shell command
//	repeat COMMAND    runs it until the agent is stopped
//	delegate STEP     has a helper take the step in the background; only the real Claude Code can
//	hang              waits for ever, and prints nothing
//	ask TEXT          ends with this question, unless a person has answered
//	say TEXT          ends with these words
//	require COMMAND   has the reviewer refuse unless the command succeeds
//	refuse TEXT       has the reviewer refuse
//
// An implementer whose ticket has no step for it writes a file of its own.
package codertest

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"regexp"
	"strings"
)

// What each call of the model uses. The input includes what is cached.
const (
	InputTokens  = 1000
	CachedTokens = 700
	OutputTokens = 50
	// Cost is Claude Code's alone.
	Cost = 0.0025
)

// Move is a model's reply: one of a file to write, a command, a helper's prompt, a hang and its last words.
type Move struct {
	File, Content string
	Command       string
	Delegated     string
	Hangs         bool
	Words         string
}

// unmet is what a requirement prints if it fails. Its command spells that otherwise.
const unmet, printUnmet = "REQUIREMENT-UNMET", "echo REQUIREMENT''-UNMET"

// Next returns the move that follows so many tool calls, whose results are in seen.
func Next(prompt string, calls int, seen string) Move {
	isReview := strings.Contains(prompt, "## How to review")
	var moves []Move
	last := Move{Words: "I did what the ticket asks."}
	if isReview {
		last.Words = "It does what the ticket asks.\nVERDICT: APPROVE"
	}
	steps := stepsIn(prompt, isReview)
	if len(steps) == 0 && !isReview {
		steps = []string{fmt.Sprintf("write ticket-%08x.txt done", crc32.ChecksumIEEE([]byte(prompt)))}
	}
	for _, step := range steps {
		verb, rest, _ := strings.Cut(step, " ")
		var ending string
		switch verb {
		case "write":
			file, text, _ := strings.Cut(rest, " ")
			moves = append(moves, Move{File: file, Content: cmp.Or(text, file)})
		case "run":
			moves = append(moves, Move{Command: rest})
		case "repeat":
			for len(moves) <= calls {
				moves = append(moves, Move{Command: rest})
			}
		case "delegate":
			moves = append(moves, Move{Delegated: "## The ticket\n@do " + rest})
		case "hang":
			moves = append(moves, Move{Hangs: true})
		case "require":
			if moves = append(moves, Move{Command: rest + " || " + printUnmet}); strings.Contains(seen, unmet) {
				ending = "This must hold, and does not: " + rest + "\nVERDICT: REFUSE"
			}
		case "refuse":
			ending = rest + "\nVERDICT: REFUSE"
		case "ask":
			if !strings.Contains(prompt, "## What a person has answered") {
				ending = rest
			}
		case "say":
			ending = rest
		default:
			ending = "The stand-in does not know the step " + step
		}
		if ending != "" {
			last.Words = ending
			break
		}
	}
	return append(moves, last)[min(calls, len(moves))]
}

func stepsIn(prompt string, isReview bool) (steps []string) {
	whose := "do|first"
	if isReview {
		whose = "review"
	} else if strings.Contains(prompt, "## The last try failed") || strings.Contains(prompt, "The last run failed.") {
		whose = "do|again"
	}
	for _, found := range regexp.MustCompile(`@(?:`+whose+`) ([^@\n]*)`).FindAllStringSubmatch(prompt, -1) {
		steps = append(steps, strings.TrimSpace(found[1]))
	}
	return steps
}
