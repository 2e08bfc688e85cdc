// Reads and changes `presets` in settings of YAML or JSON, and leaves the rest as the user wrote it.
import { type Document, isMap, isScalar, isSeq, parseDocument, YAMLMap } from "yaml";

/** What settings without `presets` mean. */
export const DEFAULT_PRESET = "cozystack";

// The failsafe schema keeps each scalar as text, so that `0755` or `no` is written back as it was.
const parse = (text: string): Document => parseDocument(text, { schema: "failsafe" });

const isNull = (node: unknown): boolean =>
  node === undefined || node === null || (isScalar(node) && ["", "~", "null"].includes(String(node.value)));

/** An item is a name, or a map with a `name`. */
const nameOf = (item: unknown): string => String(isMap(item) ? item.get("name") : item);

/** Nothing, if the settings are too broken to tell. */
export function chosenPresets(text: string): string[] | undefined {
  const document = parse(text);
  if (document.errors.length > 0 || !(isMap(document.contents) || isNull(document.contents))) return undefined;
  const list = document.get("presets", true);
  if (isNull(list)) return [DEFAULT_PRESET];
  return isSeq(list) ? list.items.map(nameOf) : undefined;
}

export function withPreset(text: string, name: string, isChosen: boolean): string {
  const document = parse(text);
  const change = <Item>(items: Item[], added: Item, names: string[]): Item[] => {
    if (!isChosen) return items.filter((_, at) => names[at] !== name);
    // The first engine that matches wins, and the platform's are narrower than its add-ons'.
    return name === DEFAULT_PRESET ? [added, ...items] : [...items, added];
  };
  const names = chosenPresets(text) ?? [];

  const json = parseJson(text);
  if (json) {
    const presets = change(json.presets ?? names, name, names);
    const indent = /\n([ \t]+)/.exec(text)?.[1];
    return `${JSON.stringify({ ...json, presets }, null, indent)}\n`;
  }

  const list = document.get("presets", true);
  if (isSeq(list)) {
    list.items = change(list.items, document.createNode(name), names);
  } else {
    if (!isMap(document.contents)) document.contents = mapInPlaceOf(document.contents);
    document.set("presets", document.createNode(change(names, name, names), { flow: true }));
  }
  return document.toString({ lineWidth: 0, flowCollectionPadding: false });
}

function parseJson(text: string): { presets?: unknown[] } | undefined {
  try {
    return JSON.parse(text) ?? undefined;
  } catch {
    return undefined;
  }
}

/** An empty document may still carry comments. */
function mapInPlaceOf(empty: Document["contents"]): YAMLMap {
  return Object.assign(new YAMLMap(), { commentBefore: empty?.commentBefore, comment: empty?.comment });
}
