import { Plus } from "lucide-react";
import { useState } from "react";
import { AgentInstallDocument, type AgentsQuery, type LadderFragment } from "../api/generated/graphql";
import { request } from "../api/request";
import { editOf } from "../settings/edit";
import { FormDialog } from "../ui/Dialog";
import { OpenedAt, SelectField, TextField } from "../ui/fields";
import type { FormValues } from "../ui/formValues";

export function InstallDialog({
  factory,
  templates,
}: {
  factory: LadderFragment;
  templates: AgentsQuery["agentTemplates"];
}) {
  const [chosen, setChosen] = useState<string>();
  const template = templates.find(({ name }) => name === chosen) ?? templates[0];
  if (!template) return null;
  const servesAWorkflow = template.failureClass !== null || template.name === "workflow-supervisor";
  const install = (values: FormValues) =>
    request(AgentInstallDocument, {
      input: {
        ...editOf(factory.name, values),
        template: template.name,
        name: values.optional("name"),
        workflow: values.optional("workflow"),
      },
    });
  return (
    <FormDialog
      opener={
        <>
          <Plus /> Install from a template
        </>
      }
      openerClass="primary"
      title="Install an agent"
      submit="Install"
      done="Installed"
      onSubmit={install}
    >
      <OpenedAt version={factory.version} />
      <SelectField
        label="Template"
        hint={template.description}
        options={templates.map(({ name }) => name)}
        value={template.name}
        onChange={(event) => setChosen(event.target.value)}
      />
      <blockquote className="text muted" tabIndex={0}>
        {template.instructions}
      </blockquote>
      <div className="columns">
        <TextField name="name" label="Name" placeholder={template.name} />
        {servesAWorkflow && (
          <SelectField
            name="workflow"
            label="Put it to work in"
            none="No workflow yet"
            options={factory.workflows.map(({ name }) => name)}
          />
        )}
      </div>
    </FormDialog>
  );
}
