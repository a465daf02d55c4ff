import { Plus } from "lucide-react";
import { use, useState } from "react";
import { UserAddDocument, UserChangeDocument, type UserFragment } from "../api/generated/graphql";
import { request } from "../api/request";
import { CallerContext } from "../app/caller";
import { FactoryLimitField } from "../settings/FactoryLimit";
import { describeRole, personalRoles } from "../settings/roles";
import { FormDialog } from "../ui/Dialog";
import { Checkbox, SelectField, TextField } from "../ui/fields";
import type { FormValues } from "../ui/formValues";
import { Notice } from "../ui/Notice";

/** What each field holds at first. */
function textsOf(person?: UserFragment) {
  return {
    name: person?.name ?? "",
    role: person?.role ?? "VIEWER",
    groups: person?.groups.join(", ") ?? "",
    factories: person?.factories?.join(", ") ?? "",
    email: person?.email ?? "",
  };
}

function PersonFields({ person }: { person?: UserFragment }) {
  const [first] = useState(textsOf(person));
  const reachesAll = use(CallerContext).factories === null;
  return (
    <>
      {Object.entries(first).map(([field, text]) => (
        <input key={field} type="hidden" name={`first-${field}`} value={text} />
      ))}
      <TextField name="name" label="Name" hint="Decisions and evidence show this." defaultValue={first.name} required />
      <SelectField name="role" label="Role" options={personalRoles} describe={describeRole} defaultValue={first.role} />
      <TextField name="groups" label="Groups" hint="A policy can ask for one." defaultValue={first.groups} />
      <FactoryLimitField defaultValue={first.factories} />
      {reachesAll && (
        <TextField
          name="email"
          label="Email address"
          type="email"
          hint="Give it if they sign in at an OpenID provider, or they may count as two people."
          defaultValue={first.email}
        />
      )}
    </>
  );
}

function personOf(values: FormValues, reach: string[] | null) {
  const factories = values.list("factories");
  return {
    name: values.text("name"),
    role: values.oneOf("role", personalRoles) ?? "VIEWER",
    groups: values.list("groups"),
    factories: factories.length > 0 ? factories : reach,
    email: values.text("email"),
  };
}

export function AddPerson({ onToken }: { onToken: (holder: string, secret: string) => void }) {
  const reach = use(CallerContext).factories;
  async function add(values: FormValues) {
    const input = { ...personOf(values, reach), withoutToken: values.checked("withoutToken") };
    const { secret } = (await request(UserAddDocument, { input })).userAdd;
    if (secret) onToken(input.name, secret);
  }
  return (
    <FormDialog
      opener={
        <>
          <Plus /> Add a person
        </>
      }
      openerClass="primary"
      title="Add a person"
      submit="Add"
      onSubmit={add}
    >
      <PersonFields />
      {reach === null && <Checkbox name="withoutToken" label="Make no token: they only sign in at the provider" />}
    </FormDialog>
  );
}

export function ChangePerson({ person }: { person: UserFragment }) {
  const reach = use(CallerContext).factories;
  // Only what was edited is sent, so that this undoes nothing which someone else has changed meanwhile.
  function change(values: FormValues) {
    const typed = personOf(values, reach);
    const edited = <Field extends keyof typeof typed>(field: Field) =>
      values.all(field).length > 0 && values.text(field) !== values.text(`first-${field}`) ? typed[field] : undefined;
    const input = {
      userId: person.id,
      name: edited("name"),
      role: edited("role"),
      groups: edited("groups"),
      factories: edited("factories"),
      allFactories: edited("factories") === null,
      email: edited("email"),
    };
    return request(UserChangeDocument, { input });
  }
  return (
    <FormDialog
      opener="Change"
      openerClass="quiet"
      openerLabel={`Change ${person.name}`}
      title={`Change ${person.name}`}
      submit="Save"
      done="Saved"
      onSubmit={change}
    >
      {person.fromProvider && (
        <Notice tone="warn">Their next sign-in sets their role, groups and factories from the provider again.</Notice>
      )}
      <PersonFields person={person} />
      <p className="muted">Their tokens follow at once. One that is left with no role or no factory is revoked.</p>
    </FormDialog>
  );
}
