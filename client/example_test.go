package client_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/andon/andon/client"
)

// A worker claims a run, and completes it with the run's own credential.
func Example() {
	ctx := context.Background()
	andon, stop := exampleServer(ctx)
	defer stop()

	order := must(andon.CreateWorkOrder(ctx, client.WorkOrderCreateInput{
		Factory: "shop", Goal: "Stock the shelves",
		Items: []client.WorkOrderItemInput{{Key: "jam", Title: "Make jam", Intake: "build/make"}},
	}))

	lease := must(andon.ClaimRun(ctx, client.RunClaimInput{Factory: "shop", Queue: "maker", WaitSeconds: 30}))
	fmt.Println("working on:", lease.Run.Card.Title)
	run := must(andon.WithToken(lease.Credential).CompleteRun(ctx, client.RunCompleteInput{RunID: lease.Run.ID}))
	fmt.Println(order.Goal+":", run.Status)
	// Output:
	// working on: Make jam
	// Stock the shelves: COMPLETED
}

// The policy holds a large payment for a person, and lets each invoice be paid once.
func ExampleExecutor_Do() {
	ctx := context.Background()
	andon, stop := exampleServer(ctx)
	defer stop()

	started, err := andon.StartRun(ctx, client.RunStartInput{Factory: "shop", Policy: "till", Task: "Pay invoice 1042"})
	check(err)
	executor := andon.Executor(client.ExecutorConfig{RunID: started.ID, Credential: started.Credential, OnPause: func(stop client.StopContext) {
		fmt.Println("paused:", stop.ReasonCode)
		// A person would do this, from the inbox.
		held := must(andon.Run(ctx, started.ID)).HeldProposal
		must(andon.ApproveRun(ctx, client.RunApproveInput{RunID: started.ID, ActionDigest: held.ActionDigest}))
	}})

	pay := client.ProposalInput{Action: client.Action{Name: "pay", Arguments: json.RawMessage(`{"invoice": "1042", "amount": 250}`)}}
	for range 2 {
		result, err := executor.Do(ctx, pay, func(context.Context) (json.RawMessage, error) {
			// Call the bank here. If it refuses, return client.NotDone(err).
			return json.RawMessage(`{"reference": "TX-1"}`), nil
		})
		if _, rejected := errors.AsType[*client.RejectedError](err); rejected {
			fmt.Println("rejected")
			continue
		}
		check(err)
		fmt.Println("paid:", string(result))
	}
	// Output:
	// paused: APPROVAL_REQUIRED
	// paid: {"reference": "TX-1"}
	// rejected
}

// One process claims a permit, and another sends the receipt.
func ExampleExecutor_Claim() {
	ctx := context.Background()
	andon, stop := exampleServer(ctx)
	defer stop()

	started, err := andon.StartRun(ctx, client.RunStartInput{Factory: "shop", Policy: "till", Task: "Pay invoice 7"})
	check(err)
	executor := andon.Executor(client.ExecutorConfig{RunID: started.ID, Credential: started.Credential})
	pay := client.ProposalInput{Action: client.Action{Name: "pay", Arguments: json.RawMessage(`{"invoice": "7", "amount": 20}`)}}
	saved := must(json.Marshal(must(executor.Claim(ctx, pay))))

	var claim client.Claim
	check(json.Unmarshal(saved, &claim))
	check(must(client.New(andon.URL(), "")).Report(ctx, claim, client.ReceiptInput{Status: client.ReceiptStatusSucceeded}))

	for attempt, err := range andon.Attempts(ctx, started.ID) {
		check(err)
		fmt.Println(attempt.Proposal.Action, attempt.Permit.Outcome)
	}
	// Output: pay SUCCEEDED
}

// Each watch here stops after one card, and the next goes on from its cursor.
func ExampleClient_WatchCards() {
	ctx := context.Background()
	andon, stop := exampleServer(ctx)
	defer stop()

	cursor := must(andon.FeedCursor(ctx))
	must(andon.CreateWorkOrder(ctx, client.WorkOrderCreateInput{Factory: "shop", Goal: "Stock the shelves", Items: []client.WorkOrderItemInput{
		{Key: "jam", Title: "Make jam", Intake: "build/make"},
		{Key: "tea", Title: "Blend tea", Intake: "build/make"},
	}}))

	for range 2 {
		for update, err := range andon.WatchCards(ctx, client.FeedOptions{Factory: "shop", After: cursor}) {
			check(err)
			fmt.Println(update.Change, update.Object.Title)
			cursor = update.Cursor
			break
		}
	}
	// Output:
	// OPENED Make jam
	// OPENED Blend tea
}
