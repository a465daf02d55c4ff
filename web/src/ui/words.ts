/** Turns an enum's value into words: PAUSE_WORK_ORDER is "Pause work order". */
export function words(value: string | null | undefined): string {
  return sentence((value ?? "").toLowerCase().replaceAll("_", " "));
}

export function sentence(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

export function count(amount: number, noun: string): string {
  return `${amount.toLocaleString()} ${noun}${amount === 1 ? "" : "s"}`;
}
