package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/andon/andon/client"
	"github.com/andon/andon/graph"
	"github.com/andon/andon/internal/spec/definition"
	"github.com/andon/andon/server"
)

func TestTheManualsFilesPassTheRealReaders(t *testing.T) {
	t.Parallel()
	// The examples of the pages on simulation and evaluation are run by their own packages.
	for _, name := range []string{"concepts", "guides/team", "factory-file", "policies", "workers", "mcp", "managed-runs", "models", "api", "operating", "notifications"} {
		page := readPage(t, "docs/"+name+".md")
		for _, block := range blocksOf(page, "yaml") {
			require.NoError(t, readExample(block), "%s:\n%s", name, block)
		}
		for _, block := range blocksOf(page, "json") {
			require.NoError(t, json.Unmarshal([]byte(block), new(json.RawMessage)), "%s:\n%s", name, block)
		}
	}
}

// readExample tells a file's kind from its first key, and completes one that is part of a factory.
func readExample(block string) (err error) {
	const (
		factory = "format: 1\nname: docs\nworkflows: {w: {intakes: [s], stations: {s: {queue: q, next: done}}}}\n"
		policy  = factory + "policies:\n  p:\n    actions: {'*': }\n"
	)
	indented := regexp.MustCompile(`(?m)^`).ReplaceAllString(block, "    ")
	switch key, _, _ := strings.Cut(block, ":"); key {
	case "factory": // The order is placed by the test of the walk-throughs.
	case "format":
		_, err = definition.Parse([]byte(block), 0)
	case "policies":
		_, err = definition.Parse([]byte(factory+block), 0)
	case "rules":
		_, err = definition.Parse([]byte(policy+indented), 0)
	case "- ask":
		_, err = definition.Parse([]byte(policy+"    rules:\n"+indented), 0)
	default:
		_, err = server.ReadSettings([]byte(block))
	}
	return err
}

func TestTheManualsGraphQLFitsTheSchema(t *testing.T) {
	t.Parallel()
	schema, err := gqlparser.LoadSchema(&ast.Source{Input: graph.SDL()})
	require.NoError(t, err)
	var documents []string
	for _, page := range projectFiles(t, ".md") {
		documents = append(documents, blocksOf(page, "graphql")...)
	}
	require.NotEmpty(t, documents)
	for _, document := range documents {
		_, faults := gqlparser.LoadQueryWithRules(schema, document, nil)
		require.Empty(t, faults, document)
	}
}

// The functions below are compiled, and never called.
func TestTheManualsGoCompiles(t *testing.T) {
	t.Parallel()
	flat := func(code string) string { return strings.Join(strings.Fields(code), " ") }
	compiled, blocks := flat(readPage(t, "cmd/andon/manual_examples_test.go")), blocksOf(readPage(t, "docs/api.md"), "go")
	require.NotEmpty(t, blocks)
	for _, block := range blocks {
		require.Contains(t, compiled, flat(block), "copy this example into this test's file:\n%s", block)
	}
}

func _(ctx context.Context, token string, artifacts json.RawMessage) error {
	api, err := client.New("http://127.0.0.1:7700", token)
	if err != nil {
		return err
	}
	lease, err := api.ClaimRun(ctx, client.RunClaimInput{Factory: "acme", Queue: "coder", WaitSeconds: 30})
	if err != nil || lease.Run == nil {
		return err
	}
	asRun := api.WithToken(lease.Credential)
	// Work, calling asRun.Heartbeat well within each lease.Run.LeaseSeconds.
	_, err = asRun.CompleteRun(ctx, client.RunCompleteInput{RunID: lease.Run.ID, Artifacts: artifacts})
	return err
}

func _(ctx context.Context, api *client.Client, invoice json.RawMessage, bank struct {
	Pay        func(context.Context, json.RawMessage) (json.RawMessage, error)
	ErrRefused error
},
) (json.RawMessage, error) {
	run, err := api.StartRun(ctx, client.RunStartInput{Factory: "acme", Policy: "payments", Task: "Pay invoice 1042"})
	if err != nil {
		return nil, err
	}
	executor := api.Executor(client.ExecutorConfig{RunID: run.ID, Credential: run.Credential})

	proposal := client.ProposalInput{Action: client.Action{Name: "pay", Arguments: invoice}}
	result, err := executor.Do(ctx, proposal, func(ctx context.Context) (json.RawMessage, error) {
		result, err := bank.Pay(ctx, invoice)
		if errors.Is(err, bank.ErrRefused) {
			return nil, client.NotDone(err)
		}
		return result, err
	})
	return result, err
}

func _(ctx context.Context, api *client.Client, cursor string, save func(string)) error {
	for update, err := range api.WatchInbox(ctx, client.FeedOptions{After: cursor}) {
		if err != nil {
			return err
		}
		fmt.Println(update.Change, update.Object.Summary)
		save(update.Cursor)
	}
	return nil
}
