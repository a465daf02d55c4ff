package main

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/andon/andon/internal/base/document"
)

// failure marks an error from a command that was used correctly. Any other is wrong usage.
type failure struct{ error }

// usageError is wrong usage that only the command itself can see.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// applyConventions gives a command and all below it what they have in common: a variable for
// each flag, arguments checked against the usage line, and errors told apart for the exit code.
func applyConventions(cmd *cobra.Command) {
	cmd.Flags().VisitAll(func(flag *pflag.Flag) { flag.Usage += " [$" + variable(flag) + "]" })
	cmd.DisableFlagsInUseLine = cmd.RunE == nil || strings.Contains(cmd.Use, " -- ")
	if work := cmd.RunE; work == nil {
		cmd.Args, cmd.RunE = cobra.ArbitraryArgs, chooseSubcommand
	} else {
		if cmd.Args == nil {
			cmd.Args = argumentsOfUsage
		}
		cmd.RunE = func(cmd *cobra.Command, args []string) error {
			err := work(cmd, args)
			if _, wrongUsage := errors.AsType[usageError](err); err == nil || wrongUsage {
				return err
			}
			return failure{err}
		}
	}
	for _, sub := range cmd.Commands() {
		applyConventions(sub)
	}
}

func chooseSubcommand(cmd *cobra.Command, args []string) error {
	if len(args) == 0 && !cmd.HasParent() {
		return cmd.Help()
	}
	var names []string
	for _, sub := range cmd.Commands() {
		if sub.IsAvailableCommand() {
			names = append(names, sub.Name())
		}
	}
	if len(args) == 0 {
		return fmt.Errorf("missing a command: %s", strings.Join(names, ", "))
	}
	return fmt.Errorf("unknown command %q%s", args[0], document.Suggest(args[0], names))
}

// argumentsOfUsage holds the arguments to a usage line such as "decide ID [ACTION] [KEY...]".
func argumentsOfUsage(cmd *cobra.Command, args []string) error {
	names := strings.Fields(cmd.Use)[1:]
	if len(args) < len(names) && !strings.HasPrefix(names[len(args)], "[") {
		return fmt.Errorf("missing %s", strings.TrimSuffix(names[len(args)], "..."))
	}
	if len(args) > len(names) && !strings.Contains(cmd.Use, "...") {
		return fmt.Errorf("unexpected argument %q", args[len(names)])
	}
	return nil
}

func variable(flag *pflag.Flag) string {
	return "ANDON_" + strings.ToUpper(strings.ReplaceAll(flag.Name, "-", "_"))
}

// fromVariable annotates a flag that the environment has filled in.
const fromVariable = "andon_from_variable"

// origin names where the value of one of a command's flags came from, such as "--token" or "$ANDON_TOKEN".
func origin(cmd *cobra.Command, name string) (text string, isVariable bool) {
	if variables := cmd.Flag(name).Annotations[fromVariable]; len(variables) > 0 {
		return "$" + variables[0], true
	}
	return "--" + name, false
}

// flagsFromEnvironment fills in the flags that were not given. It runs after help would have
// been shown, so a secret never appears there as a default.
func flagsFromEnvironment(cmd *cobra.Command, _ []string) error {
	var errs []error
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		if value := os.Getenv(variable(flag)); value != "" && !flag.Changed && flag.Name != "help" {
			_ = cmd.Flags().SetAnnotation(flag.Name, fromVariable, []string{variable(flag)}) // The flag exists.
			if err := cmd.Flags().Set(flag.Name, value); err != nil {
				errs = append(errs, fmt.Errorf("%s: %w", variable(flag), err))
			}
		}
	})
	return errors.Join(errs...)
}

// keyword reads an enum value in any letter case, with hyphens or underscores.
func keyword[T ~string](what, word string, valid []T) (T, error) {
	for _, value := range valid {
		if strings.EqualFold(strings.ReplaceAll(word, "-", "_"), string(value)) {
			return value, nil
		}
	}
	return "", usagef("unknown %s %q%s", what, word, document.Suggest(strings.ToLower(word), typed(valid)))
}

// typed spells enum values as they are written in a command.
func typed[T ~string](values []T) []string {
	words := make([]string, len(values))
	for i, value := range values {
		words[i] = strings.ToLower(string(value))
	}
	return words
}

// completeFlag has the shell offer a flag's keywords.
func completeFlag[T ~string](cmd *cobra.Command, name string, values []T) {
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(typed(values), cobra.ShellCompDirectiveNoFileComp)))
}

// completeArgument has the shell offer the keywords of the argument at an index.
func completeArgument[T ~string](index int, values []T) cobra.CompletionFunc {
	return func(_ *cobra.Command, args []string, _ string) (words []cobra.Completion, _ cobra.ShellCompDirective) {
		if len(args) == index {
			words = typed(values)
		}
		return words, cobra.ShellCompDirectiveNoFileComp
	}
}
