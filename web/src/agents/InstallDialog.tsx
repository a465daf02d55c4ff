import { Plus } from "lucide-react";
import { useState } from "react";
import { AgentInstallDocument, type AgentsQuery, type LadderFragment } from "../api/generated/graphql";
import { request } from "../api/request";
import { EditDialog, type Edit } from "../settings/EditDialog";
import { SelectField, TextField } from "../ui/fields";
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
  const install = (edit: Edit, values: FormValues) =>
    request(AgentInstallDocument, {
      input: {
        ...edit,
        template: template.name,
        name: values.optional("name"),
        workflow: values.optional("workflow"),
      },
    });
  return (
    <EditDialog
      factory={factory}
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
    </EditDialog>
  );
}
