// What the user has given: typed text and files, each kept apart so that a line number is its own.
import type { InputFile } from "../core/worker";

export interface OpenFile extends InputFile {
  /** The name that it came with. A browser does not tell its folder, so several files may have one. */
  givenName: string;
  /** The long paste whose place it took. */
  earlier?: OpenFile;
}

export interface Sources {
  text: string;
  files: OpenFile[];
  /** Counts the changes. */
  revision: number;
}

const PASTED = "pasted text";
const encode = (text: string): Uint8Array => new TextEncoder().encode(text);

export const NO_SOURCES: Sources = { text: "", files: [], revision: 0 };
export const EXAMPLE_FILE: InputFile = { name: "the example", bytes: encode(EXAMPLE.text) };

export function ownFiles({ text, files }: Sources): InputFile[] {
  const opened = files.map(({ name, bytes }) => ({ name, bytes }));
  return text.trim() ? [{ name: "typed text", bytes: encode(text) }, ...opened] : opened;
}

export function readFiles(chosen: File[]): Promise<InputFile[]> {
  return Promise.all(
    chosen.map(async (file) => {
      const buffer = await file.arrayBuffer().catch(() => undefined);
      return { name: file.name, bytes: buffer && new Uint8Array(buffer) };
    }),
  );
}

const isSame = (a?: Uint8Array, b?: Uint8Array): boolean =>
  a?.length === b?.length && (a ?? []).every((byte, at) => byte === b?.[at]);

/** No file replaces another. A second one of a name becomes `name (2)`, unless it is the very same. */
export function withFiles(files: OpenFile[], added: InputFile[]): OpenFile[] {
  const all = [...files];
  const taken = new Set(files.map(({ name }) => name));
  for (const { name: givenName, bytes } of added) {
    if (all.some((file) => file.givenName === givenName && isSame(file.bytes, bytes))) continue;
    let name = givenName;
    for (let copy = 2; taken.has(name); copy++) name = `${givenName} (${copy})`;
    taken.add(name);
    all.push({ name, givenName, bytes });
  }
  return all;
}

/** A long paste takes the place of the last one, as it would in a text area, but can give it back. */
export function withPaste(files: OpenFile[], text: string): OpenFile[] {
  const [earlier, bytes] = [files.find(({ name }) => name === PASTED), encode(text)];
  if (isSame(earlier?.bytes, bytes)) return files;
  return [...files.filter((file) => file !== earlier), { name: PASTED, givenName: PASTED, bytes, earlier }];
}

export function withEarlierPaste(files: OpenFile[], paste: OpenFile): OpenFile[] {
  const kept = files.map((file) => (file === paste ? { ...file, earlier: paste.earlier?.earlier } : file));
  return withFiles(kept, paste.earlier ? [paste.earlier] : []);
}
