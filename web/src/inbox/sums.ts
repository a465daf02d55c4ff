/** A policy does not say which arguments are amounts, so the ends of their names must. */
const amountName = new RegExp(
  `(^|_)(amount|(sub)?total|price|cost|cents|quantity)(_(value|due|${Intl.supportedValuesOf("currency").join("|")}))?$`,
  "i",
);
const currencyName = /currency|ccy/i;
const decimal = /^-?\d{1,30}(?:\.\d{1,18})?$/;

const snakeCase = (path: string) => path.replace(/(?<=[a-z])(?=[A-Z])|[.\- ]/g, "_");
const textOf = (value: unknown) => (typeof value === "string" ? value : JSON.stringify(value));

/** Each amount among an action's arguments, by its path and the currencies beside it or, failing that, above it. */
function amountsIn(value: unknown, prefix = "", outerUnit = ""): [string, string][] {
  if (!value || typeof value !== "object" || Array.isArray(value)) return [];
  const named = Object.entries(value as Record<string, unknown>);
  const currencies = named.filter(([name, each]) => currencyName.test(name) && each !== null);
  const unit = currencies.length > 0 ? ` in ${currencies.map(([, each]) => textOf(each)).join("/")}` : outerUnit;
  return named.flatMap(([name, each]) => {
    const [path, text] = [prefix + name, textOf(each)];
    if (!decimal.test(text)) return amountsIn(each, `${path}.`, unit);
    return amountName.test(snakeCase(path)) ? [[path + unit, text]] : [];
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
