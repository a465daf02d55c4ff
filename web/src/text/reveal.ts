/** Writes out the characters that would hide or reorder the text around them. */
export function reveal(text: string): string {
  return text.replace(
    /(?![\n\t])[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/gu,
    (hidden) => `\\u{${(hidden.codePointAt(0) ?? 0).toString(16)}}`,
  );
}

const emoji = /(\p{Extended_Pictographic}(?:\uFE0F|\p{Emoji_Modifier})?(?:\u200D\p{Extended_Pictographic}\uFE0F?)*)/u;

/** Does the same for sentences, where the invisible parts of an emoji hide nothing. */
export function revealInProse(text: string): string {
  const parts = text.replaceAll("\r\n", "\n").split(emoji);
  return parts.map((part, i) => (i % 2 === 0 ? reveal(part) : part)).join("");
}
