// Decides which certificates get a box of their own, so that thousands stay legible.
import { type Signed, withDescendants } from "./forest";

/** How many of one signer's CAs, and of its leaves, get a box each. */
const MOST_ROOTS = 6;
const MOST_SIBLINGS = 3;
/** More CAs of one name than this are alike, such as a database CA in each team's namespace. */
const MOST_NAMESAKES = 2;
const MOST_LEVELS = 6;

/** One box: a certificate, or a fold of several. */
export interface Group {
  id: string;
  members: Signed[];
  parent?: Group;
}

/** What lifts a certificate out of a fold. Zero is nothing, and the highest goes first. */
export type Urgency = (node: Signed) => number;

export const isSigner = ({ holding, children }: Signed): boolean => !holding || holding.is_ca || children.length > 0;

/** The boxes, each followed by those that it signs. */
export function fold(roots: Signed[], urgencyOf: Urgency): Group[] {
  // A signer is as urgent as the most urgent certificate below it.
  const urgencies = new Map<Signed, number>();
  const urgency: Urgency = (node) => urgencies.get(node) ?? 0;
  for (const node of withDescendants(roots).reverse()) {
    urgencies.set(
      node,
      node.children.map(urgency).reduce((a, b) => Math.max(a, b), urgencyOf(node)),
    );
  }

  const groups: Group[] = [];
  function add(nodes: Signed[], level: number, parent?: Group): void {
    const isLast = level === MOST_LEVELS;
    const siblings = isLast ? withDescendants(nodes) : nodes;
    const staysFolded = isLast || (parent !== undefined && parent.members.length > 1);
    const most = parent ? MOST_SIBLINGS : MOST_ROOTS;
    const [signers, leaves] = [siblings.filter(isSigner), siblings.filter((node) => !isSigner(node))];
    const parts = staysFolded
      ? [signers, leaves]
      : [...splitSigners(signers, most, urgency), ...splitLeaves(leaves, urgency)];
    for (const members of parts) {
      if (!members[0]) continue;
      const group = { id: members[0].id, members, parent };
      groups.push(group);
      if (!isLast)
        add(
          members.flatMap((member) => member.children),
          level + 1,
          group,
        );
    }
  }
  add(roots, 1);
  return groups;
}

function splitLeaves(leaves: Signed[], urgency: Urgency): Signed[][] {
  const ordered = [...leaves].sort((a, b) => urgency(b) - urgency(a));
  if (ordered.length <= MOST_SIBLINGS) return ordered.map((leaf) => [leaf]);
  const alone = ordered.slice(0, MOST_SIBLINGS - 1).filter((leaf) => urgency(leaf) > 0);
  return [...alone.map((leaf) => [leaf]), ordered.slice(alone.length)];
}

function splitSigners(signers: Signed[], most: number, urgency: Urgency): Signed[][] {
  const namesakes = new Map<string, Signed[]>();
  for (const signer of signers) {
    const list = namesakes.get(signer.name) ?? [];
    namesakes.set(signer.name, list);
    list.push(signer);
  }
  const parts = [...namesakes.values()].flatMap((list) => {
    const ordered = list.sort((a, b) => urgency(b) - urgency(a));
    if (ordered.length <= MOST_NAMESAKES) return ordered.map((signer) => [signer]);
    const alone = ordered.slice(0, 1).filter((signer) => urgency(signer) > 0);
    return [...alone.map((signer) => [signer]), ordered.slice(alone.length)];
  });
  const ranked = parts.map((members) => ({
    members,
    urgency: members[0] ? urgency(members[0]) : 0,
    size: withDescendants(members).length / members.length,
  }));
  // Urgency decides who gets a box, but not where it stands: choosing one must not move the others.
  ranked.sort((a, b) => b.size - a.size);
  if (ranked.length <= most) return ranked.map(({ members }) => members);
  const [largest, ...others] = ranked;
  const kept = new Set([largest, ...others.sort((a, b) => b.urgency - a.urgency).slice(0, most - 2)]);
  const rest = ranked.filter((part) => !kept.has(part)).flatMap(({ members }) => members);
  return [...ranked.filter((part) => kept.has(part)).map(({ members }) => members), rest];
}
