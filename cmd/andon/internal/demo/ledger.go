package demo

import (
	"bytes"
	"context"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/andon/andon/client"
	"github.com/andon/andon/internal/agent/worker"
)

// reading is how much untidiness a station can cope with.
type reading struct{ sniffSeparator, stripCurrency bool }

// totalLedger adds up the card's ledger, and counts the rows that it could not read.
func totalLedger(ctx context.Context, input worker.Input, how reading) (artifacts, error) {
	var task struct{ Ledger string }
	if err := json.Unmarshal(input.Card.Input, &task); err != nil || task.Ledger == "" || !filepath.IsLocal(task.Ledger) {
		return artifacts{}, errors.New(`the card's input must name a ledger, as in {"ledger": "march-north"}`)
	}
	name, err := findLedger(ctx, task.Ledger)
	if err != nil {
		return artifacts{}, err
	}
	content, err := os.ReadFile(filepath.Join(ledgersDir, name))
	if err != nil {
		return artifacts{}, err
	}
	total, unread, err := how.sum(content)
	if err != nil {
		return artifacts{}, fmt.Errorf("%s: %w", name, err)
	}
	if unread == 0 {
		err = errors.Join(os.MkdirAll(totalsDir, 0o700), os.WriteFile(filepath.Join(totalsDir, task.Ledger), []byte(strconv.Itoa(total)), 0o600))
	}
	return artifacts{Total: &total, Unread: &unread}, err
}

func (how reading) sum(content []byte) (total, unread int, err error) {
	reader := csv.NewReader(bytes.NewReader(content))
	if header, _, _ := bytes.Cut(content, []byte("\n")); how.sniffSeparator && bytes.ContainsRune(header, ';') {
		reader.Comma = ';'
	}
	rows, err := reader.ReadAll()
	if err != nil {
		return 0, 0, err
	}
	for _, row := range rows[min(1, len(rows)):] {
		cell := row[len(row)-1]
		if how.stripCurrency {
			cell = strings.NewReplacer("$", "", ",", "").Replace(cell)
		}
		if amount, err := strconv.Atoi(cell); err == nil {
			total += amount
		} else {
			unread++
		}
	}
	return total, unread, nil
}

// findLedger asks a person rather than guess between two files.
func findLedger(ctx context.Context, ledger string) (string, error) {
	entries, err := os.ReadDir(ledgersDir)
	if err != nil {
		return "", err
	}
	var names []string
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), ledger) {
			names = append(names, entry.Name())
		}
	}
	if len(names) == 0 {
		return "", fmt.Errorf("there is no file %s/%s.csv", ledgersDir, ledger)
	}
	for len(names) > 1 {
		answer, err := ask(ctx, "Which ledger counts: "+strings.Join(names, " or ")+"?")
		if err != nil {
			return "", err
		}
		var named []string
		for _, name := range names {
			if distinction := strings.Trim(strings.TrimSuffix(name[len(ledger):], ".csv"), "-"); strings.Contains(strings.ToLower(answer), distinction) {
				named = append(named, name)
			}
		}
		if len(named) == 1 {
			names = named
		}
	}
	return names[0], nil
}

// ask pauses the run with a question, and returns a person's answer.
func ask(ctx context.Context, question string) (string, error) {
	executor, err := client.WorkerExecutor(client.ExecutorConfig{})
	if err != nil {
		return "", err
	}
	if _, err := executor.AsRun().AskForClarification(ctx, question); err != nil {
		return "", err
	}
	messages, err := executor.Wait(ctx)
	if len(messages) == 0 {
		return "", err
	}
	return messages[len(messages)-1].Text, nil
}
