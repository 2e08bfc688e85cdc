// What the user has given: typed text and files, each kept apart so that a line number is its own.
import type { InputFile } from "../core/shapes";

export interface OpenFile extends InputFile {
  /** It took the place of an earlier file of this name. */
  isReplacement?: boolean;
}

export interface Sources {
  text: string;
  files: OpenFile[];
}

export const exampleSources: Sources = { text: EXAMPLE.text, files: [] };

const EXAMPLE_FIRST_LINE = EXAMPLE.text.slice(0, EXAMPLE.text.indexOf("\n"));

/** The example is still one when it has been edited below its first line. */
export const isExample = ({ text, files }: Sources): boolean =>
  files.length === 0 && text.startsWith(EXAMPLE_FIRST_LINE);

export function filesToCheck({ text, files }: Sources): InputFile[] {
  return text.trim() ? [{ name: "text", bytes: new TextEncoder().encode(text) }, ...files] : files;
}

/** `name`, or `name (2)` if that is taken. */
export function freeName(name: string, files: InputFile[]): string {
  const taken = new Set(files.map((file) => file.name));
  let free = name;
  for (let copy = 2; taken.has(free); copy++) free = `${name} (${copy})`;
  return free;
}

export async function readFiles(chosen: File[]): Promise<InputFile[]> {
  const files: InputFile[] = [];
  for (const file of chosen) {
    // The worker reports a file without bytes as unread.
    const buffer = await file.arrayBuffer().catch(() => undefined);
    files.push({ name: freeName(file.name, files), bytes: buffer && new Uint8Array(buffer) });
  }
  return files;
}

/** A file that is opened again replaces its earlier content. Only the untouched example gives way. */
export function withFiles({ text, files }: Sources, added: InputFile[]): Sources {
  const byName = new Map(files.map((file) => [file.name, file]));
  for (const file of added) byName.set(file.name, { ...file, isReplacement: byName.has(file.name) });
  return { text: text === EXAMPLE.text ? "" : text, files: [...byName.values()] };
}
