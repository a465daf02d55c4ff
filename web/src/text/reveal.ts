/** Writes out the characters that would hide or reorder the text around them. */
export function reveal(text: string): string {
  return text.replace(
    /(?![\n\t])[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/gu,
    (hidden) => `\\u{${(hidden.codePointAt(0) ?? 0).toString(16)}}`,
  );
}

const emoji = /\p{Extended_Pictographic}(?:\uFE0F|\p{Emoji_Modifier})?(?:\u200D\p{Extended_Pictographic}\uFE0F?)*/u;
/** Persian and the scripts of India spell ordinary words with a joiner or a non-joiner. */
const joining = String.raw`[\p{scx=Arab}\p{scx=Deva}\p{scx=Beng}\p{scx=Knda}\p{scx=Mlym}\p{scx=Sinh}\p{scx=Telu}]`;
const harmless = new RegExp(String.raw`(${emoji.source}|(?<=${joining})[\u200C\u200D](?=${joining}))`, "u");

/** Does the same for sentences, where the invisible parts of an emoji or of a word's spelling hide nothing. */
export function revealInProse(text: string): string {
  const parts = text.replaceAll("\r\n", "\n").split(harmless);
  return parts.map((part, i) => (i % 2 === 0 ? reveal(part) : part)).join("");
}
