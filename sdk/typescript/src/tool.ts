/** A tool as the Vercel AI SDK defines one. Its other properties are kept as they are. */
export interface Tool {
  description?: unknown;
  inputSchema?: unknown;
  execute?: (input: never, options: never) => unknown;
  toModelOutput?: (options: never) => unknown;
}

/** A tool whose result may also be the sentence that says why it was not carried out. */
export type GatedTool<T> = T extends { execute: (input: infer Input, options: infer Options) => infer Output }
  ? Omit<T, "execute" | "outputSchema" | "toModelOutput"> & {
      execute: (input: Input, options: Options) => Promise<Final<Awaited<Output>> | string>;
    }
  : never;

type Final<Output> = Output extends AsyncIterable<infer Item> ? Item : Output;

export interface GateOptions {
  /** The action's name in the policy. The default is the function's name. */
  name?: string;
  /** The names of the function's parameters, if it does not take its arguments as one object. */
  parameters?: string[];
  /** For the draft policy. */
  description?: string;
  /** For the draft policy: a JSON Schema, or a schema of Zod 4, of the AI SDK or of another Standard JSON Schema library. */
  inputSchema?: unknown;
}

/** Tells a call's arguments, which the gate judges, from the objects that a framework passes after them. */
export function splitCall(given: unknown[], names: string[] | undefined) {
  const context = given.slice(names?.length ?? 1);
  if (context.some((value) => value !== undefined && (typeof value !== "object" || Array.isArray(value)))) {
    throw new TypeError('the gate would not see every argument; pass them as one object, or name them in "parameters"');
  }
  const signals = (context as ({ abortSignal?: unknown; signal?: unknown } | null | undefined)[])
    .flatMap((options) => [options, options?.abortSignal, options?.signal])
    .filter((signal) => signal instanceof AbortSignal);
  return {
    input: (names ? Object.fromEntries(names.map((name, i) => [name, given[i]])) : (given[0] ?? {})) as Record<
      string,
      unknown
    >,
    signal: signals.length > 1 ? AbortSignal.any(signals) : signals[0],
    rejoin: (input: Record<string, unknown>) => [...(names?.map((name) => input[name]) ?? [input]), ...context],
  };
}

/** A tool that streams has acted only when its stream has ended. Its last item is its result. */
export async function finalOutput(output: unknown): Promise<unknown> {
  if (typeof output !== "object" || output === null || !(Symbol.asyncIterator in output)) return output;
  let last: unknown;
  for await (last of output as AsyncIterable<unknown>);
  return last;
}

interface SchemaSource {
  "~standard"?: { jsonSchema?: { output: (options: object) => object } };
  jsonSchema?: object | PromiseLike<object>;
}

/** Describes what the function is called with, which is what its schema puts out after defaults and transforms. */
export async function jsonSchemaOf(name: string, schema: unknown): Promise<Record<string, unknown> | undefined> {
  if (schema === undefined) return undefined;
  const source = schema as SchemaSource;
  const standard = source["~standard"];
  if (!standard && typeof schema === "function") return jsonSchemaOf(name, (schema as () => unknown)());
  if (!standard) return { ...(await Promise.resolve(source.jsonSchema ?? source)) };
  if (!standard.jsonSchema) {
    throw new TypeError(
      `the schema of ${name} gives no JSON Schema; use Zod 4, or wrap it in the AI SDK's zodSchema()`,
    );
  }
  return { ...standard.jsonSchema.output({ target: "draft-2020-12", libraryOptions: { unrepresentable: "any" } }) };
}
