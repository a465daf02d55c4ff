package main

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/andon/andon/client"
	"github.com/andon/andon/cmd/andon/internal/view"
)

func templateCommand() *cobra.Command {
	list := clientCommand(&cobra.Command{
		Use: "list", Short: "List the built-in agents", Example: "  andon template list",
	}, func(ctx context.Context, c call) error {
		templates, err := c.api.AgentTemplates(ctx)
		if err != nil {
			return err
		}
		var text strings.Builder
		for _, template := range templates {
			text.WriteString(view.Line("%-22s %s", template.Name, template.Description))
		}
		return c.print(templates, text.String())
	})

	var input client.AgentInstallInput
	install := clientCommand(&cobra.Command{
		Use:     "install FACTORY TEMPLATE",
		Short:   "Add a built-in agent to a factory, making a version",
		Example: "  andon template install acme checks-specialist --workflow build",
	}, func(ctx context.Context, c call) error {
		current, err := c.api.Factory(ctx, c.args[0])
		if err != nil {
			return err
		}
		input.Factory, input.ExpectedVersion, input.Template = current.Name, current.Version, c.args[1]
		factory, err := c.api.InstallAgent(ctx, input)
		if err != nil {
			return err
		}
		return c.print(factory, view.Line("%s is now at version %d. Bring your file up to date with: andon export %s", factory.Name, factory.Version, factory.Name))
	})
	install.Flags().StringVar(&input.Name, "name", "", "the agent's `NAME` (default the template's)")
	install.Flags().StringVar(&input.Workflow, "workflow", "", "make it the supervisor or a specialist of the workflow of this `NAME`")

	cmd := &cobra.Command{Use: "template COMMAND", Short: "List and install built-in agents", Example: install.Example}
	cmd.AddCommand(list, install)
	return cmd
}
