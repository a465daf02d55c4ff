package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"

	"golang.org/x/term"

	"github.com/andon/andon/client"
	"github.com/andon/andon/cmd/andon/internal/settle"
	"github.com/andon/andon/cmd/andon/internal/view"
)

// confirmEntries shows the entries beside its question, and returns those that the person then confirms.
func (c call) confirmEntries(ctx context.Context, entries []client.InboxEntry, choice settle.Choice) ([]client.InboxEntry, error) {
	c.progress(view.GroupChoice(entries, choice) + "\n")
	if !term.IsTerminal(int(os.Stdin.Fd())) {
		return nil, fmt.Errorf("nothing was settled, because there is no terminal to ask on; "+
			"run `andon settle %s --json > seen.json`, read that, and add --seen seen.json", entries[0].GroupKey)
	}
	answers, leftOut := bufio.NewScanner(os.Stdin), map[int]bool{}
	for {
		var kept []client.InboxEntry
		for i, entry := range entries {
			if !leftOut[i+1] {
				kept = append(kept, entry)
			}
		}
		count := countOffering(kept, choice)
		if count == 0 {
			return nil, errors.New("nothing was settled, because every entry is left out")
		}
		c.progress(fmt.Sprintf("Type yes to %s %d of %d, or numbers to leave out (such as 2 5-7): ", strings.ToLower(string(choice.Action)), count, len(entries)))
		answer, err := readLine(ctx, answers)
		switch {
		case err != nil:
			return nil, err
		case isYes(answer):
			return kept, nil
		case answer == "" || answer[0] < '0' || answer[0] > '9':
			return nil, errors.New("nothing was settled")
		}
		numbers, err := parseNumbers(answer, len(entries))
		if err != nil {
			return nil, fmt.Errorf("nothing was settled, because %w", err)
		}
		for _, number := range numbers {
			leftOut[number] = true
		}
	}
}

// parseNumbers reads numbers and ranges from 1 to most, as in "2, 5-7".
func parseNumbers(text string, most int) (numbers []int, _ error) {
	for word := range strings.FieldsSeq(strings.ReplaceAll(text, ",", " ")) {
		from, to, isRange := strings.Cut(word, "-")
		if !isRange {
			to = from
		}
		first, firstErr := strconv.Atoi(from)
		last, lastErr := strconv.Atoi(to)
		if firstErr != nil || lastErr != nil || first < 1 || last < first || last > most {
			return nil, fmt.Errorf("%q is not a number or a range from 1 to %d", word, most)
		}
		for number := first; number <= last; number++ {
			numbers = append(numbers, number)
		}
	}
	return numbers, nil
}
