// The picture of who can reach one key: subjects, the objects that let them, and the key.
import type { Access, Holding } from "../core/shapes";
import { count } from "../words";
import type { Arrow, Box } from "./graph";

const MOST_PATHS = 4;
const MOST_SUBJECTS_OF_A_PATH = 2;

const WAYS: Record<string, string> = {
  read: "reads the Secret",
  workload: "runs a Pod beside it",
  exec: "enters a Pod that has it",
  become: "acts as another subject",
  grant: "grants itself access",
  node: "goes through a node",
  deputy: "has a controller fetch it",
  issuer: "gets a signature, not the key",
};

export const wayWords = ({ way }: Access): string => WAYS[way] ?? way;

/** From the most alarming to the least. */
export const STANDINGS = ["outsider", "signature only", "reader", "trusted"] as const;

export function standing({ way, reader, trusted }: Access): (typeof STANDINGS)[number] {
  if (trusted) return "trusted";
  if (reader) return "reader";
  return way === "issuer" ? "signature only" : "outsider";
}

export const rank = (access: Access): number => STANDINGS.indexOf(standing(access));

/** Subjects with one way and standing, through objects of the same kinds and the same last one, share a path. */
function byPath(accesses: Access[]): Access[][] {
  const paths = new Map<string, Access[]>();
  for (const access of [...accesses].sort((a, b) => rank(a) - rank(b))) {
    const id = JSON.stringify([standing(access), access.way, access.through.map(kindOf), access.through.at(-1)]);
    const path = paths.get(id) ?? [];
    paths.set(id, path);
    path.push(access);
  }
  return [...paths.values()];
}

const kindOf = (object: string): string => object.split("/", 1).join();

/** Each step names its object, or counts them where the subjects differ in it. */
function steps(path: Access[]): string[] {
  return (path[0]?.through ?? []).map((object, at) => {
    const objects = new Set(path.map(({ through }) => through[at]));
    return objects.size === 1 ? object : `one of ${count(objects.size, kindOf(object))}`;
  });
}

/** Only a guarded key has outsiders to be alarmed by. `hidden` counts the rows that are left out. */
export function paths(key: Holding, accesses: Access[]): { boxes: Box[]; arrows: Arrow[]; hidden: number } {
  const boxes = new Map<string, Box>();
  const arrows: Arrow[] = [];
  const all = byPath(accesses);
  all.slice(0, MOST_PATHS).forEach((path, at) => {
    const [first] = path;
    if (!first) return;
    const look = standing(first) === "outsider" && key.reachable_by !== null ? "is-bad" : "is-plain";
    const id = `path ${at}`;
    const subjects = path.length > MOST_SUBJECTS_OF_A_PATH ? [] : path.map(({ subject }) => subject);
    for (const subject of subjects) {
      const name = subject.slice(subject.indexOf("/") + 1);
      const lines = [{ text: name }, { text: `${kindOf(subject)} · ${standingWords(first, key)}` }];
      if (!boxes.has(subject)) boxes.set(subject, { id: subject, lines, look });
      arrows.push({ from: subject, to: id, look });
    }
    if (subjects.length === 0) {
      const lines = [{ text: count(path.length, "subject") }, { text: standingWords(first, key) }];
      boxes.set(`many ${at}`, { id: `many ${at}`, lines, look: `${look} fold` });
      arrows.push({ from: `many ${at}`, to: id, look });
    }
    boxes.set(id, {
      id,
      lines: [wayWords(first), ...steps(path)].map((text) => ({ text })),
      look: "path",
      isWide: true,
    });
    arrows.push({ from: id, to: "key", look });
  });
  boxes.set("key", { id: "key", lines: [{ text: key.place.name }, { text: key.place.namespace }], look: "signer" });
  return { boxes: [...boxes.values()], arrows, hidden: all.slice(MOST_PATHS).flat().length };
}

export function standingWords(access: Access, key: Holding): string {
  const word = standing(access);
  return word === "outsider" && key.reachable_by === null ? "can get the key" : word;
}
