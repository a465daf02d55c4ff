package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/andon/andon/internal/agent/coder"
	"github.com/andon/andon/internal/agent/worker"
	"github.com/andon/andon/internal/spec/definition"
)

func workerCommand() *cobra.Command {
	var (
		config worker.Config
		prompt string
		agent  string
		walls  *wallFlags
		pace   *paceFlags
	)
	cmd := &cobra.Command{
		Use:   "worker --factory NAME --queue NAME [flags] -- [PROGRAM] [ARG...]",
		Short: "Make a coding agent, or any program, a worker",
		Long: `Claim runs from a queue, and start a coding agent or PROGRAM for each.

An --agent is contained, asks Andon before each tool call, and gets the ARGs too. At a station that
produces "branch" it does the card's work, and at one that produces "review" it judges that work.
For "tests", the worker runs the project's tests.

A program reads {run, card, dependencies, rootCard, goal, artifacts, memory, guidance, lastFailure}
as JSON on standard input, or that rendered through --prompt. Exit 0 completes the run, and anything else
fails it. JSON that it writes to the file $ANDON_RESULT gives artifacts, route and usage, or a
failure's code, message and retryAfter.

A wall hides Andon's data folder, tokens and processes from the program. With --contain it can
write only to its workspace, sees no credentials, and reaches only the hosts that its policy allows.`,
		Example: `  andon worker --factory coding --queue coder --agent claude --worktree . --concurrency 10
  andon worker --factory coding --queue coder --agent codex --worktree . --test 'make check' -- --model NAME
  andon worker --factory acme --queue coder --concurrency 4 -- ./implement.sh`,
		Args: cobra.ArbitraryArgs,
		PreRunE: func(_ *cobra.Command, args []string) (err error) {
			if config.Agent, err = agentNamed(agent); err != nil {
				return err
			}
			walls.Contain = walls.Contain || agent != ""
			switch {
			case config.Factory == "" || config.Queue == "":
				return errors.New("--factory and --queue are both needed")
			case agent == "" && len(args) == 0:
				return errors.New("missing PROGRAM, or --agent")
			case agent == "" && config.TestCommand != "":
				return errors.New("--test needs --agent")
			case agent != "" && config.Repository == "":
				return errors.New("--agent needs --worktree, such as `--worktree .` in your repository")
			case agent != "" && walls.uncontained:
				return errors.New("--agent is always contained, so it cannot go with --uncontained")
			case pace.check() != nil:
				return pace.check()
			case config.MaxResultBytes < 1:
				return errors.New("--max-result-bytes must be at least 1")
			case !walls.Contain && len(config.Ports)+len(walls.Pass) > 0:
				return errors.New("--local-port and --pass-env need --contain; without it, programs have every port and variable")
			case slices.ContainsFunc(config.Ports, func(port int) bool { return !worker.CanOpen(port) }):
				return fmt.Errorf("--local-port must be from 1024 to 65535, and neither %d nor %d, which the wall uses", worker.ServerPort, worker.ProxyPort)
			case prompt == "":
				return nil
			}
			if config.Prompt, err = worker.ReadPrompt(prompt); err != nil {
				return fmt.Errorf("--prompt: %w", err)
			}
			return nil
		},
	}
	conn := newConnection(cmd)
	walls, pace = newWallFlags(cmd), newPaceFlags(cmd)
	walls.addContainment(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		endpoint, err := conn.endpoint()
		if err != nil {
			return err
		}
		if walls.Contain {
			if err := checkWorkspace(config.Repository, walls.Paths.Write); err != nil {
				return err
			}
			if walls.Caches, err = cachesOf(config.Factory); err != nil {
				return err
			}
		}
		var lower func()
		if config.Wall, lower, err = walls.raise(cmd.Context(), cmd.ErrOrStderr()); err != nil {
			return err
		}
		defer lower()
		config.Scratch = walls.Scratch
		config.ServerURL, config.Token = endpoint.URL, endpoint.Token
		config.Command, config.Environ = args, os.Environ()
		if config.Agent != nil {
			config.Command = append([]string{config.Agent.Name}, args...)
		}
		config.Log = log.New(cmd.ErrOrStderr(), "", log.Ltime)
		return pace.serve(cmd.Context(), config.Log, func(ctx context.Context, pace worker.Pace) error {
			config.Pace = pace
			return worker.Run(ctx, config)
		})
	}
	flags := cmd.Flags()
	flags.SetInterspersed(false) // What follows the program's name is the program's.
	flags.StringVar(&config.Factory, "factory", "", "the factory's `NAME`")
	flags.StringVar(&config.Queue, "queue", "", "the queue's `NAME`")
	flags.StringVar(&agent, "agent", "", "start the coding agent with this `NAME`, contained: "+strings.Join(hostNames(), ", "))
	completeFlag(cmd, "agent", hostNames())
	flags.StringVar(&config.TestCommand, "test", "", "test an agent's work with this shell `COMMAND`, and not the one that is found in the project")
	flags.StringVar(&prompt, "prompt", "", "give the program its input through this Go `TEMPLATE`, or the one in this file")
	flags.StringVar(&config.Repository, "worktree", "", "give each piece of work a worktree and branch of this git `REPO`")
	flags.IntSliceVar(&config.Ports, "local-port", nil, "let contained programs reach this `PORT` of localhost; repeat it for more")
	flags.Int64Var(&config.MaxResultBytes, "max-result-bytes", worker.DefaultMaxResultBytes, "refuse a result file of more than `N` bytes")
	return cmd
}

// agentNamed returns nil for no name.
func agentNamed(word string) (*coder.Agent, error) {
	if word == "" {
		return nil, nil //nolint:nilnil // A worker needs no agent.
	}
	host, err := hostNamed(word)
	if err != nil {
		return nil, err
	}
	return new(coder.For(host)), nil
}

// checkWorkspace keeps contained programs out of a person's own checkout, where git would run the
// hooks and settings that they wrote, unless the person has asked for that folder to be writable.
func checkWorkspace(repository string, writable []string) error {
	isHere := func(path string) bool {
		named, err := os.Stat(path)
		here, _ := os.Stat(".")
		return err == nil && os.SameFile(named, here)
	}
	dir, err := os.Getwd()
	if err != nil || repository != "" || slices.ContainsFunc(writable, isHere) {
		return err
	}
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return fmt.Errorf("contained programs would write to your own checkout of %s, and your git could run what they wrote; "+
				"pass --worktree %[1]s, or accept that with `--write .`", dir)
		}
	}
	return nil
}

// cachesOf returns where a factory's contained programs keep what they download and build.
func cachesOf(factory string) (string, error) {
	if err := definition.CheckName(factory); err != nil {
		return "", usagef("--factory: %w", err)
	}
	dir, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("contained programs need a folder for their caches: %w", err)
	}
	return filepath.Join(dir, "andon", factory), nil
}
