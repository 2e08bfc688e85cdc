// What the command line says beside its findings, in the page's words.
import type { Note, Report } from "../core/answers";
import { count, location } from "../words";

const MOST_ERRORS_OF_A_FILE = 5;

/** Empty for one that cannot arise here, or that the summary's own sentence says. */
const NOTES: Record<Note, string> = {
  "nothing-to-check": "",
  "old-baseline": "",
  "namespace-assumed":
    "Objects that name no namespace are taken to be in `default`. The contract may hold only in others, so give one below.",
  misnamed: "An object has a name or namespace that Kubernetes would refuse, so the contract may miss it.",
  "no-entry-matches": "The contract names nothing in this input, so few rules applied. Try “Write a contract”.",
  "no-bindings": "The input has a guarded key and no bindings, so who can get the key is unknown.",
};

export function errors({ check: { unreadable } }: Report): string[] {
  const seen = new Map<string, number>();
  const lines: string[] = [];
  for (const { file, line, problem } of unreadable) {
    const earlier = seen.get(file) ?? 0;
    seen.set(file, earlier + 1);
    if (earlier < MOST_ERRORS_OF_A_FILE) lines.push(`${location(file, line)}: ${problem}`);
    if (earlier === MOST_ERRORS_OF_A_FILE) lines.push(`${file}: has more errors`);
  }
  return lines;
}

/** Why a result with no finding may not be clean. With any of these the summary is not green. */
export function doubts({ check: { notes, summary }, passedOver, unopened }: Report): string[] {
  const lines = notes.map((note) => NOTES[note]).filter(Boolean);
  for (const { number, noun, why, file, line } of passedOver) {
    lines.push(`Passed over ${count(number, noun)} ${why}, first at ${location(file, line)}.`);
  }
  if (unopened[0]) {
    const first = location(unopened[0].file, unopened[0].line);
    lines.push(`A part of ${count(unopened.length, "object")} could not be searched for keys, first at ${first}.`);
  }
  // What `who-can` lists is here in a chosen key's answer.
  return [...lines, ...summary.notChecked.map(({ message }) => message.replace("`who-can`", "choosing a key"))];
}

export function remarks({ check: { summary, staleExceptions } }: Report): string[] {
  const lines = staleExceptions.map(
    ({ index, reason, hasExpired }) =>
      `exceptions[${index}] (${reason}) ${hasExpired ? "has expired" : "silences nothing in this input"}.`,
  );
  if (summary.excepted > 0) lines.push(`Exceptions silence ${count(summary.excepted, "finding")}.`);
  if (summary.otherKinds > 0) {
    lines.push(`${count(summary.otherKinds, "object")} of other kinds: searched only for private keys.`);
  }
  return lines;
}
