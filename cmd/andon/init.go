package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/andon/andon/cmd/andon/internal/starter"
)

const nextSteps = `Wrote %s. Next, from this folder:

  %s

To see stuck work climb the ladder, with no server:

  andon simulate factory.yaml scenario.yaml
`

func initCommand() *cobra.Command {
	var name string
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Write a factory and some work for it, which run as they are",
		Example: `  mkdir my-factory && cd my-factory && andon init
  andon init --template coding`,
	}
	out, templates := newOutput(cmd), starter.Templates()
	names := slices.Sorted(maps.Keys(templates))
	cmd.Flags().StringVar(&name, "template", starter.Default, "the `NAME` of what to write: "+strings.Join(names, ", "))
	completeFlag(cmd, "template", names)
	cmd.RunE = func(*cobra.Command, []string) error {
		name, err := keyword("template", name, names)
		if err != nil {
			return err
		}
		template := templates[name]
		files, err := template.Write(".")
		if err != nil {
			return err
		}
		text := fmt.Sprintf(nextSteps, strings.Join(files, ", "), strings.Join(template.NextSteps(), "\n  "))
		return out.print(map[string][]string{"files": files}, text)
	}
	return cmd
}
