package view

import (
	"fmt"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/base/domain"
)

// amount is tokens or a cost, with the number of runs that it leaves out.
type amount struct {
	// text is empty if nothing is known. Nor is 0 known, when runs that may have spent are left out.
	text    string
	leftOut int
}

func costOf(effort client.Effort) amount {
	cost := amount{effort.Usage.Cost, effort.RunsWithoutCost}
	if money, err := domain.ParseMoney(cost.text); err == nil {
		if cost.text = money.Rounded(); money == 0 && cost.leftOut > 0 {
			cost.text = ""
		}
	}
	return cost
}

func tokensOf(effort client.Effort) amount {
	tokens, sum, reported := amount{leftOut: effort.RunsWithoutTokens}, int64(0), false
	for _, part := range []*int64{effort.Usage.InputTokens, effort.Usage.OutputTokens} {
		if part != nil {
			sum, reported = sum+*part, true
		}
	}
	if sum > 0 || (reported && tokens.leftOut == 0) {
		tokens.text = humanize.Comma(sum)
	}
	return tokens
}

// inFull never lets a part pass for the whole.
func (a amount) inFull(runs int) string {
	switch {
	case a.leftOut == 0:
		return a.text
	case a.text == "":
		return fmt.Sprintf("unknown: %d of %s reported none", a.leftOut, Count(runs, "run"))
	default:
		return fmt.Sprintf("at least %s: %d of %s reported none", a.text, a.leftOut, Count(runs, "run"))
	}
}

// inCell marks with + what leaves runs out, and with ? what is not known at all.
func (a amount) inCell() string {
	switch {
	case a.text == "" && a.leftOut == 0:
		return "-"
	case a.text == "":
		return "?"
	case a.leftOut > 0:
		return a.text + "+"
	default:
		return a.text
	}
}

func totalWork(effort client.Effort) string {
	if effort.Runs == 0 {
		return ""
	}
	work := fmt.Sprintf("%s in %s", seconds(effort.WorkedSeconds), Count(effort.Runs, "run"))
	if effort.Usage.Steps > 0 {
		work += " and " + Count(effort.Usage.Steps, "step")
	}
	return work + ", not counting waits"
}

func itemWork(effort client.Effort) string {
	if effort.Runs == 0 {
		return "-"
	}
	return seconds(effort.WorkedSeconds)
}

func seconds(length float64) string { return span(time.Duration(length * float64(time.Second))) }
