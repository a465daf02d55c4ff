package main

import (
	"io"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/andon/andon/cmd/andon/internal/view"
	"github.com/andon/andon/graph"
	"github.com/andon/andon/internal/spec/definition"
)

func schemaCommand() *cobra.Command {
	kinds := []string{"graphql", "factory"}
	return &cobra.Command{
		Use:   "schema [graphql|factory]",
		Short: "Print the GraphQL schema, or the factory file's JSON Schema",
		Example: `  andon schema > andon.graphql
  andon schema factory > factory.schema.json`,
		ValidArgs: kinds,
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			kind := kinds[0]
			if len(args) > 0 {
				if kind, err = keyword("schema", args[0], kinds); err != nil {
					return err
				}
			}
			_, err = io.WriteString(cmd.OutOrStdout(), map[string]string{"graphql": graph.SDL(), "factory": definition.JSONSchema}[kind])
			return err
		},
	}
}

// stampedVersion is set by the linker, in the builds of packaging/.
var stampedVersion string

// version is the stamped one, or else what Go recorded: the module's version, or the checkout's tag or commit.
func version() string {
	if stampedVersion != "" {
		return stampedVersion
	}
	if build, ok := debug.ReadBuildInfo(); ok && build.Main.Version != "" {
		return build.Main.Version
	}
	return "(devel)"
}

func versionCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "version", Short: "Print the version", Example: "  andon version --json"}
	out := newOutput(cmd)
	cmd.RunE = func(*cobra.Command, []string) error {
		platform := runtime.GOOS + "/" + runtime.GOARCH
		return out.print(map[string]string{"version": version(), "go": runtime.Version(), "platform": platform},
			view.Line("andon %s, built with %s for %s", version(), runtime.Version(), platform))
	}
	return cmd
}
