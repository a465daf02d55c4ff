/** A policy does not say which arguments are amounts, so their names must. */
const amountName = /amount|total|price|cost|cents|quantity/i;
const decimal = /^-?\d{1,30}(?:\.\d{1,18})?$/;

/** Each amount among an action's arguments, by its path and the currency beside it. */
function amountsIn(value: unknown, prefix = ""): [string, string][] {
  if (!value || typeof value !== "object" || Array.isArray(value)) return [];
  const named = Object.entries(value as Record<string, unknown>);
  const currency = named.find(([name]) => /^currency/i.test(name))?.[1];
  const unit = typeof currency === "string" ? ` in ${currency}` : "";
  return named.flatMap(([name, each]) => {
    const text = typeof each === "string" ? each : JSON.stringify(each);
    if (!decimal.test(text)) return amountsIn(each, `${prefix}${name}.`);
    return amountName.test(prefix + name) ? [[prefix + name + unit, text]] : [];
  });
}

/** Adds in whole numbers of the smallest place, since doubles make 0.1 and 0.2 into 0.30000000000000004. */
function add(amounts: string[]): string {
  const parts = amounts.map((amount) => amount.split("."));
  const places = Math.max(...parts.map(([, fraction = ""]) => fraction.length));
  const sum = parts.reduce(
    (total, [whole = "", fraction = ""]) => total + BigInt(whole + fraction.padEnd(places, "0")),
    0n,
  );
  const format = new Intl.NumberFormat("en", { minimumFractionDigits: places === 1 ? 2 : places });
  return format.format(`${sum}e-${places}` as Intl.StringNumericLiteral);
}

/** Says in sentences what the amounts in these actions' arguments add up to. */
export function describeSums(argumentsOfEach: unknown[]): string[] {
  const all = argumentsOfEach.length;
  const amounts = argumentsOfEach.flatMap((each) => amountsIn(each));
  const byName = new Map<string, string[]>();
  for (const [name, amount] of amounts) byName.set(name, [...(byName.get(name) ?? []), amount]);
  return [...byName].map(([name, found]) => {
    const share = found.length < all ? `, from ${found.length} of the ${all}` : "";
    return `Sum of ${name}: ${add(found)}${share}`;
  });
}
