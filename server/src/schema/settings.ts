import type { Setting } from "../syntax/query-tree";

/** A setting's value as a switch, or undefined when it is a placeholder, DEFAULT or anything else. */
export function switchOf({ value }: Setting): boolean | undefined {
  if (!value) return true;
  if (value.kind !== "literal" || value.templated) return undefined;
  const text = value.text.toLowerCase();
  if (text === "true" || text === "false") return text === "true";
  return /^\d+$/.test(text) ? Number(text) !== 0 : undefined;
}

export function findSetting(settings: readonly Setting[], name: string): Setting | undefined {
  for (let index = settings.length - 1; index >= 0; index--)
    if (settings[index]!.name.text === name) return settings[index];
  return undefined;
}

export function isSwitchedOn(settings: readonly Setting[], name: string): boolean {
  return isOn(findSetting(settings, name));
}

export function isOn(setting: Setting | undefined): boolean {
  return setting !== undefined && switchOf(setting) === true;
}
