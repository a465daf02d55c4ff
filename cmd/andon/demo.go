package main

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/andon/andon/cmd/andon/internal/demo"
)

const demoProgramName = "demo-program"

func demoCommand() *cobra.Command {
	var (
		once    bool
		address string
	)
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Watch stuck work climb the ladder, with real workers and no key",
		Long: `Run a throwaway server with an example factory and real worker processes, and tell who is asked
about each piece of stuck work, and why. Two payments follow: one needs approval, and the other's
outcome is unknown. Then leave some work in the inbox for you to settle.

With --model the supervisors and the planner are that model, and the story is whatever it chooses.`,
		Example: `  andon demo
  andon demo --once
  andon demo --model local/qwen3 --config andon.yaml`,
	}
	deployment := newModelFlags(cmd)
	cmd.RunE = func(*cobra.Command, []string) error {
		config, err := deployment.models()
		if err != nil {
			return err
		}
		executable, err := os.Executable()
		if err != nil {
			return err
		}
		listener, err := listen(cmd.Context(), address)
		if err != nil {
			return err
		}
		defer func() { _ = listener.Close() }()
		return demo.Run(cmd.Context(), demo.Config{
			Once: once, Server: config, Listener: listener, Executable: executable, ProgramCommand: demoProgramName,
			Story: cmd.OutOrStdout(), Errors: cmd.ErrOrStderr(),
		})
	}
	cmd.Flags().BoolVar(&once, "once", false, "play the story through and exit")
	cmd.Flags().StringVar(&address, "listen", "127.0.0.1:0", "the `ADDRESS` to listen on; port 0 picks a free one")
	return cmd
}

func demoProgramCommand() *cobra.Command {
	return &cobra.Command{
		Use:    demoProgramName,
		Short:  "The program of the demo's workers",
		Hidden: true,
		RunE:   func(cmd *cobra.Command, _ []string) error { return demo.Program(cmd.Context(), cmd.InOrStdin()) },
	}
}
