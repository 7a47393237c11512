/** SQL or a name, as a message quotes it: on one line, and cut if it is long. */
export function code(text: string): string {
  const line = text.replace(/\s+/g, " ").trim();
  const shown = line.length > 80 ? `${line.slice(0, 77)}…` : line;
  return shown.includes("`") ? `\`\` ${shown.replaceAll("``", "\\`")} \`\`` : `\`${shown}\``;
}

/** "a, b and c", or "a, b, c and 4 more". */
export function listOf(items: readonly string[], limit = 4): string {
  const shown = items.length > limit ? [...items.slice(0, limit - 1), `${items.length - limit + 1} more`] : items;
  return shown.length < 2 ? shown.join("") : `${shown.slice(0, -1).join(", ")} and ${shown.at(-1)}`;
}

/** A message in parts, of which every second one is what `code` has quoted. */
export function splitAtCode(message: string): string[] {
  return message.split(/(?<!`)(?:`([^`]+)`|`` (.+?) ``)/).filter((part) => part !== undefined);
}
