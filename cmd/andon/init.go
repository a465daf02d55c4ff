package main

import (
	"fmt"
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

func initCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "init",
		Short:   "Write a factory, an order and a worker script that run as they are",
		Example: "  mkdir my-factory && cd my-factory && andon init",
	}
	out := newOutput(cmd)
	cmd.RunE = func(*cobra.Command, []string) error {
		files, err := starter.Write(".")
		if err != nil {
			return err
		}
		return out.print(map[string][]string{"files": files}, fmt.Sprintf(nextSteps, strings.Join(files, ", "), starter.Factory, starter.Queue))
	}
	return cmd
}
