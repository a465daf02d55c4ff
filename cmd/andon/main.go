// Command andon is the server, the worker and a person's tools, in one binary.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	_ "github.com/andon/andon/cmd/andon/internal/garbage" // It puts off the first collection.
	"github.com/andon/andon/internal/agent/wall"
	"github.com/andon/andon/internal/base/plaintext"
)

const (
	exitFailure = 1
	exitUsage   = 2
)

func main() {
	wall.Main()
	os.Exit(run())
}

func run() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// A second signal ends the process without waiting for the first to be honoured.
	context.AfterFunc(ctx, stop)

	cmd, err := commandsFor(os.Args[1:]).ExecuteContextC(ctx)
	if err == nil {
		return 0
	}
	if failed, ok := errors.AsType[failure](err); ok {
		fmt.Fprint(os.Stderr, explain(ctx, failed.error))
		return exitFailure
	}
	fmt.Fprintf(os.Stderr, "andon: %s\nUsage: %s\nSee `%s --help`.\n", plaintext.Line(err.Error()), cmd.UseLine(), cmd.CommandPath())
	return exitUsage
}

// commandsFor spares the hook, which starts for each tool call, the building of all other commands.
func commandsFor(args []string) *cobra.Command {
	if len(args) == 0 || args[0] != "hook" {
		return rootCommand()
	}
	root := emptyRoot()
	root.AddCommand(hookCommand())
	applyConventions(root)
	return root
}

func emptyRoot() *cobra.Command {
	return &cobra.Command{
		Use:   "andon COMMAND",
		Short: "Andon supervises the work of AI agents: what gets stuck climbs a ladder that ends with a person.",
		Example: `  andon demo    # see it work
  andon init    # start a factory of your own`,
		Version:           version(),
		SilenceErrors:     true,
		SilenceUsage:      true,
		PersistentPreRunE: flagsFromEnvironment,
	}
}

func rootCommand() *cobra.Command {
	root := emptyRoot()
	addGroup(root, "Running Andon:", demoCommand(), initCommand(), withProfiles(serveCommand()), workerCommand(), workersCommand(), userCommand(), tokenCommand(), doctorCommand(), backupCommand(), moveCommand())
	addGroup(root, "Defining factories:", validateCommand(), diffCommand(), applyCommand(), exportCommand(), rollbackCommand(), templateCommand(), policyCommand())
	addGroup(root, "Attaching agents:", hookCommand(), mcpCommand(), agentCommand())
	addGroup(root, "Testing:", simulateCommand(), evalCommand())
	addGroup(root, "A person's day:", loginCommand(), logoutCommand(), dashboardCommand(), orderCommand(), statusCommand(), inboxCommand(), watchCommand(),
		decideCommand(), settleCommand(), replanCommand(), runCommand(), grantCommand(), cardCommand(), queueCommand(), pauseCommand(), resumeCommand())
	addGroup(root, "Evidence:", evidenceCommand(), verifyCommand(), eraseCommand())
	root.AddCommand(schemaCommand(), versionCommand(), demoProgramCommand())
	applyConventions(root)
	return root
}

func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title})
	for _, cmd := range commands {
		cmd.GroupID = title
		root.AddCommand(cmd)
	}
}
