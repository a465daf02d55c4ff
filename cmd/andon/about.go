package main

import (
	"io"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/andon/andon/graph"
	"github.com/andon/andon/internal/view"
)

func schemaCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "schema",
		Short:   "Print the GraphQL schema",
		Example: "  andon schema > andon.graphql",
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, err := io.WriteString(cmd.OutOrStdout(), graph.SDL())
			return err
		},
	}
}

func versionCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "version", Short: "Print the version", Example: "  andon version --json"}
	out := newOutput(cmd)
	cmd.RunE = func(*cobra.Command, []string) error {
		version, platform := "unknown", runtime.GOOS+"/"+runtime.GOARCH
		if build, ok := debug.ReadBuildInfo(); ok && build.Main.Version != "" {
			version = build.Main.Version
		}
		return out.print(map[string]string{"version": version, "go": runtime.Version(), "platform": platform},
			view.Line("andon %s, built with %s for %s", version, runtime.Version(), platform))
	}
	return cmd
}
