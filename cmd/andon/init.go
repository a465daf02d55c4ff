package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/andon/andon/internal/starter"
)

const nextSteps = `Wrote %s. Next, from this folder:

  andon serve                       # in a terminal of its own
  andon apply factory.yaml
  andon worker --factory %s --queue %s -- ./worker.sh    # in another
  andon order order.yaml --wait
`

const approvalStep = "  andon inbox                       # in another: it prints the command that approves the payment\n"

func initCommand() *cobra.Command {
	var name string
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Write a factory, an order and a worker script that run as they are",
		Example: `  mkdir my-factory && cd my-factory && andon init
  andon init --template payments`,
	}
	out, templates := newOutput(cmd), starter.Templates()
	names := slices.Sorted(maps.Keys(templates))
	cmd.Flags().StringVar(&name, "template", starter.Default, "the `NAME` of what to write: "+strings.Join(names, " or "))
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
		text := fmt.Sprintf(nextSteps, strings.Join(files, ", "), template.Factory, template.Queue)
		if template.AsksApproval {
			text += approvalStep
		}
		return out.print(map[string][]string{"files": files}, text)
	}
	return cmd
}
