// Reads and changes `presets` in settings of YAML or JSON. A change adds or removes one name in the text
// itself, so that every other character stays as the user wrote it.
import { isMap, isScalar, isSeq, type ParsedNode, parseDocument, type YAMLSeq } from "yaml";

/** What settings without `presets` mean. */
const DEFAULT_PRESET = "cozystack";

/** Nothing, if the settings are too broken to tell. */
export function chosenPresets(text: string): string[] | undefined {
  try {
    const document = parseDocument(text, { merge: true });
    const settings = document.toJS() ?? {};
    const list = settings.presets ?? [DEFAULT_PRESET];
    if (document.errors.length > 0 || settings.constructor !== Object || !Array.isArray(list)) return undefined;
    return list.map((item) => String(item?.name ?? item));
  } catch {
    // An alias with no anchor.
    return undefined;
  }
}

/** Nothing, if that would take more than the name: a preset with settings of its own, or with an anchor. */
export function withPreset(text: string, name: string, isChosen: boolean): string | undefined {
  const before = chosenPresets(text) ?? [];
  // The first engine that matches wins, and the platform's are narrower than its add-ons'.
  const isFirst = name === DEFAULT_PRESET;
  const others = before.filter((other) => other !== name);
  const wanted = !isChosen ? others : isFirst ? [name, ...others] : [...others, name];

  const root = parseDocument(text).contents;
  // Flow style may be JSON, which needs the quotes.
  const spell = (word: string): string => (isMap(root) && root.flow ? `"${word}"` : word);
  const whole = `[${wanted.map(spell).join(", ")}]`;
  const pair = isMap(root) ? root.items.find(({ key }) => isScalar(key) && key.value === "presets") : undefined;
  const list = pair?.value;

  let changed: string | undefined;
  if (isSeq<ParsedNode>(list)) {
    changed = isChosen ? added(text, list, spell(name), isFirst) : removed(text, list, name);
    // A block list with no item is null, which would mean the default.
    if (changed && pair && !list.flow && wanted.length === 0) changed = withValue(changed, pair.key, whole);
  } else if (pair) {
    const [start = 0, end = 0] = isScalar(list) ? list.range : [];
    changed = withValue(splice(text, start, end, ""), pair.key, whole);
  } else if (isMap(root) && root.flow) {
    const at = root.range[0] + 1;
    changed = splice(text, at, at, `"presets": ${whole}${root.items.length > 0 ? ", " : ""}`);
  } else {
    const indent = isMap(root) ? text.slice(lineStart(text, root.range[0]), root.range[0]) : "";
    changed = `${text}${text === "" || text.endsWith("\n") ? "" : "\n"}${indent}presets: ${whole}\n`;
  }
  return changed !== undefined && chosenPresets(changed)?.join() === wanted.join() ? changed : undefined;
}

const splice = (text: string, start: number, end: number, added: string): string =>
  text.slice(0, start) + added + text.slice(end);

const lineStart = (text: string, at: number): number => text.slice(0, at).lastIndexOf("\n") + 1;

function withValue(text: string, key: ParsedNode, value: string): string {
  const at = text.indexOf(":", key.range[1]) + 1;
  return splice(text, at, at, ` ${value}`);
}

function added(text: string, list: YAMLSeq<ParsedNode>, word: string, isFirst: boolean): string {
  const start = list.range?.[0] ?? 0;
  const end = list.items.at(-1)?.range[1];
  if (list.flow) {
    if (end === undefined) return splice(text, start + 1, start + 1, word);
    return isFirst ? splice(text, start + 1, start + 1, `${word}, `) : splice(text, end, end, `, ${word}`);
  }
  const indent = text.slice(lineStart(text, start), start);
  if (isFirst) return splice(text, start, start, `- ${word}\n${indent}`);
  const lineEnd = `${text}\n`.indexOf("\n", (end ?? 0) - 1);
  return splice(text, lineEnd, lineEnd, `\n${indent}- ${word}`);
}

function removed(text: string, list: YAMLSeq<ParsedNode>, name: string): string | undefined {
  const item = list.items.find((item) => isScalar(item) && item.value === name && !item.anchor);
  if (!item) return undefined;
  const [before, after] = [text.slice(0, item.range[0]), text.slice(item.range[1])];
  if (list.flow) {
    return /^\s*,/.test(after) ? before + after.replace(/^\s*, */, "") : before.replace(/,\s*$/, "") + after;
  }
  // A comment beside it keeps the line.
  if (/^ +#/.test(after)) return before.replace(/- +$/, "") + after.trimStart();
  return before.replace(/ *- +$/, "") + after.replace(/^ *\n/, "");
}
