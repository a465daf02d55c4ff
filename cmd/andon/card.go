package main

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/spf13/cobra"

	"github.com/andon/andon/client"
	"github.com/andon/andon/cmd/andon/internal/view"
)

func cardCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "card COMMAND", Short: "Show, restart, drop, escalate or signal cards", Example: "  andon card show card_01…"}
	cmd.AddCommand(
		clientCommand(&cobra.Command{
			Use: "show CARD", Short: "Show where a card stands and why, with its item, runs and decisions", Example: "  andon card show card_01…",
		}, func(ctx context.Context, c call) error {
			card, err := view.ReadCard(ctx, c.api, c.args[0])
			if err != nil {
				return err
			}
			return c.print(card, card.Text())
		}),
		cardsCommand("restart", "Start live cards again at their stations", (*client.Client).RestartCards),
		cardsCommand("drop", "Give up live cards and their descendants for good", (*client.Client).DropCards),
		escalateCommand(),
		signalCommand(),
	)
	return cmd
}

func cardsCommand(name, short string, change func(*client.Client, context.Context, ...string) ([]client.Card, error)) *cobra.Command {
	return clientCommand(&cobra.Command{
		Use: name + " CARD...", Short: short, Example: "  andon card " + name + " card_01…",
	}, func(ctx context.Context, c call) error {
		cards, err := change(c.api, ctx, c.args...)
		if err != nil {
			return err
		}
		return c.print(cards, view.Cards(cards...))
	})
}

func escalateCommand() *cobra.Command {
	var reason string
	cmd := clientCommand(&cobra.Command{
		Use:     "escalate CARD",
		Short:   "Raise a live card by hand, one rung above where it is",
		Long:    "Raise a live card by hand. Its workflow's supervisor is asked first, and a retry or a move ends the run that is under way.",
		Example: `  andon card escalate card_01… --reason "It has gone the wrong way."`,
	}, func(ctx context.Context, c call) error {
		decision, err := c.api.EscalateCard(ctx, client.CardEscalateInput{CardID: c.args[0], Reason: reason})
		if err != nil {
			return err
		}
		return c.print(decision, view.Decision(decision))
	})
	cmd.Flags().StringVar(&reason, "reason", "Raised by hand.", "`TEXT` that tells the supervisor why")
	return cmd
}

func signalCommand() *cobra.Command {
	var input client.CardSignalInput
	cmd := clientCommand(&cobra.Command{
		Use:     "signal CARD SIGNAL [JSON]",
		Short:   "Send a card the signal that it waits for, or will",
		Long:    "Send a signal to a card. One that comes early is kept, and one that could never be used is refused. JSON becomes an artifact under the signal's name.",
		Example: `  andon card signal card_01… ci-green '{"build": 4711}'`,
		PreRunE: func(_ *cobra.Command, args []string) error {
			input.CardID, input.Signal = args[0], args[1]
			if len(args) > 2 {
				if input.Data = json.RawMessage(args[2]); !json.Valid(input.Data) {
					return errors.New(`the signal's data must be JSON, such as '{"build": 4711}' or '"text"'`)
				}
			}
			return nil
		},
	}, func(ctx context.Context, c call) error {
		card, err := c.api.SignalCard(ctx, input)
		if err != nil {
			return err
		}
		return c.print(card, view.Cards(card))
	})
	cmd.Flags().StringVar(&input.IdempotencyKey, "idempotency-key", "", "a `KEY` that makes the signal safe to send again")
	return cmd
}
