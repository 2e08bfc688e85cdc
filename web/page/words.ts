import type { Place } from "./core/answers";

const numbers = new Intl.NumberFormat("en");

export const number = (value: number): string => numbers.format(value);

export const count = (value: number, noun: string): string => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;

export const fullName = ({ namespace, name }: Place): string => (namespace ? `${namespace}/${name}` : name);

export const reference = (place: Place): string => `${place.kind} ${fullName(place)}`;

/** Line 0 stands for the whole file. */
export const location = (file: string, line: number): string => (line > 0 ? `${file}, line ${line}` : file);

/** Spells out control and invisible characters, with which text from an object could pose as other text. */
export const printable = (text: string): string =>
  text.replace(/[\p{Cc}\p{Cf}]/gu, (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`);

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));
