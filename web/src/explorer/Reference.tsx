import {
  getNamedType,
  isEnumType,
  isInputObjectType,
  isInterfaceType,
  isObjectType,
  type GraphQLArgument,
  type GraphQLNamedType,
  type GraphQLSchema,
  type GraphQLType,
} from "graphql";
import { useSearch } from "../ui/search";

interface Member {
  name: string;
  description?: string | null;
  type?: GraphQLType;
  args?: readonly GraphQLArgument[];
}

function membersOf(type: GraphQLNamedType): readonly Member[] {
  if (isEnumType(type)) return type.getValues();
  return isObjectType(type) || isInterfaceType(type) || isInputObjectType(type)
    ? Object.values<Member>(type.getFields())
    : [];
}

const roots = ["Query", "Mutation", "Subscription"];

/** The schema's own descriptions, one type at a time. */
export function Reference({ schema }: { schema: GraphQLSchema }) {
  const search = useSearch();
  const type = schema.getType(search.text("type") ?? "Query") ?? schema.getQueryType();
  const link = (to: GraphQLType) => (
    <button className="type" onClick={() => search.set({ type: getNamedType(to).name })}>
      {String(to)}
    </button>
  );
  if (!type) return null;
  return (
    <section key={type.name} className="panel stack reference" aria-label="Schema">
      <div className="row">
        {roots.map((name) => (
          <button key={name} className="quiet" onClick={() => search.set({ type: name })}>
            {name}
          </button>
        ))}
      </div>
      <div>
        <h2>{type.name}</h2>
        <p className="muted">{type.description}</p>
      </div>
      <ul className="stack">
        {membersOf(type).map(({ name, description, type, args = [] }) => (
          <li key={name}>
            <div className="mono">
              <strong>{name}</strong>
              {type && <>: {link(type)}</>}
              {args.map((argument) => (
                <div key={argument.name} className="argument">
                  {argument.name}: {link(argument.type)}
                </div>
              ))}
            </div>
            <small>{description}</small>
          </li>
        ))}
      </ul>
    </section>
  );
}
