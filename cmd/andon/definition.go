package main

import (
	"context"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/andon/andon/client"
	"github.com/andon/andon/cmd/andon/internal/view"
	"github.com/andon/andon/internal/base/document"
	"github.com/andon/andon/internal/base/plaintext"
	"github.com/andon/andon/internal/spec/definition"
)

func validateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "validate FILE",
		Short:   "Check a definition and list every fault, without a server",
		Example: "  andon validate factory.yaml",
	}
	out := newOutput(cmd)
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		factory, err := parseFile(out, args[0], parseDefinition)
		if err != nil {
			return err
		}
		return out.print(map[string]string{"name": factory.Name},
			view.Line("%s is valid: factory %s, with %s.", args[0], factory.Name, view.Count(len(factory.Workflows), "workflow")))
	}
	return cmd
}

func parseDefinition(source []byte) (*definition.Factory, error) {
	return definition.Parse(source, document.DefaultMaxBytes)
}

// readDefinition returns a file's text, which may have been saved as UTF-16, for the server to judge.
func readDefinition(c call) (string, error) {
	doc, err := parseFile(c.output, c.args[0], func(source []byte) (*document.Document, error) {
		return document.Read("the definition", source, document.MaxSentBytes)
	})
	if err != nil {
		return "", err
	}
	return doc.Text(), nil
}

func diffCommand() *cobra.Command {
	var name string
	cmd := clientCommand(&cobra.Command{
		Use:     "diff FILE",
		Short:   "List what applying a definition would change",
		Example: "  andon diff factory.yaml",
	}, func(ctx context.Context, c call) error {
		text, err := readDefinition(c)
		if err != nil {
			return err
		}
		diff, err := c.api.DiffFactory(ctx, client.FactoryDiffInput{Definition: text, Name: name})
		if err != nil {
			return c.refuse(c.args[0], err)
		}
		c.warn(diff.Warnings...)
		if diff.TextChanged && len(diff.Changes) == 0 {
			return c.print(diff, view.Line("Only comments or layout change."))
		}
		return c.print(diff, view.Changes(diff.Changes))
	})
	cmd.Flags().StringVar(&name, "name", "", "compare with the factory of this `NAME` instead of the file's own")
	return cmd
}

func applyCommand() *cobra.Command {
	var (
		input    client.FactoryApplyInput
		expected int
	)
	cmd := clientCommand(&cobra.Command{
		Use:   "apply FILE",
		Short: "Make a definition the factory's current version",
		Example: `  andon apply factory.yaml
  andon export acme | andon apply - --name acme-staging`,
	}, func(ctx context.Context, c call) (err error) {
		if input.Definition, err = readDefinition(c); err != nil {
			return err
		}
		if c.cmd.Flags().Changed("expected-version") {
			input.ExpectedVersion = &expected
		}
		// This only words the answer. Whatever makes it fail is for the apply to report.
		diff, diffErr := c.api.DiffFactory(ctx, client.FactoryDiffInput{Definition: input.Definition, Name: input.Name})
		factory, err := c.api.ApplyFactory(ctx, input)
		if err != nil {
			return c.refuse(c.args[0], err)
		}
		c.warn(diff.Warnings...)
		words := "Factory %s is now at version %d."
		switch {
		case diffErr != nil:
		case !diff.TextChanged:
			words = "Factory %s is unchanged, at version %d."
		case len(diff.Changes) == 0:
			words = "Factory %s is now at version %d. Only comments or layout changed."
		case factory.Version == 1:
			words = "Factory %s is now at version %d. It is a new factory."
		}
		return c.print(factory, view.Line(words, factory.Name, factory.Version))
	})
	cmd.Flags().StringVar(&input.Name, "name", "", "apply it under this `NAME`, as a blueprint")
	cmd.Flags().IntVar(&expected, "expected-version", 0, "fail unless `N` is the current version; 0 expects no such factory")
	return cmd
}

func exportCommand() *cobra.Command {
	return clientCommand(&cobra.Command{
		Use:     "export NAME",
		Short:   "Print a factory's definition, which applies back unchanged",
		Example: "  andon export acme > factory.yaml",
	}, func(ctx context.Context, c call) error {
		factory, err := c.api.Factory(ctx, c.args[0])
		if err != nil {
			return err
		}
		if term.IsTerminal(int(os.Stdout.Fd())) {
			return c.print(factory, plaintext.Block(factory.Definition))
		}
		return c.print(factory, factory.Definition)
	})
}

func rollbackCommand() *cobra.Command {
	var version, expected int
	cmd := clientCommand(&cobra.Command{
		Use:     "rollback NAME VERSION",
		Short:   "Make a new version that equals an old one",
		Example: "  andon rollback acme 3",
		PreRunE: func(_ *cobra.Command, args []string) (err error) {
			if version, err = strconv.Atoi(strings.TrimPrefix(args[1], "v")); err != nil || version < 1 {
				return fmt.Errorf("VERSION must be a number from 1, not %q", args[1])
			}
			return nil
		},
	}, func(ctx context.Context, c call) error {
		input := client.FactoryRollbackInput{Factory: c.args[0], Version: version}
		if c.cmd.Flags().Changed("expected-version") {
			input.ExpectedVersion = &expected
		}
		factory, err := c.api.RollbackFactory(ctx, input)
		if err != nil {
			return err
		}
		return c.print(factory, view.Line("Factory %s is at version %d, which equals version %d.", factory.Name, factory.Version, version))
	})
	cmd.Flags().IntVar(&expected, "expected-version", 0, "fail unless `N` is the current version")
	return cmd
}
