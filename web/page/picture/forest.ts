// The inventory's rows as trees of who signs whom.
import type { Holding } from "../core/answers";

/** A deeper chain would leave its boxes no width on a phone, so it goes on as a tree of its own. */
const MOST_LEVELS = 10;

export interface Tree {
  /** Absent for a signer that is known only by name. */
  row?: Holding;
  name: string;
  children: Tree[];
  /** Its signer, where no arrow can lead from it: in a ring of CAs, or far down a chain. */
  signer?: Holding;
}

export function forest(rows: Holding[]): Tree[] {
  const trees = rows.map((row): Tree => ({ row, name: row.title, children: [] }));
  const parentOf = (tree: Tree): Tree | undefined => trees[tree.row?.signed_by ?? -1];
  const named = new Map<string, Tree>();
  const roots: Tree[] = [];

  function namedSigner({ signer, place }: Holding): Tree {
    const id = `${signer} ${signer.startsWith("Issuer/") ? place.namespace : ""}`.trim();
    const tree = named.get(id) ?? {
      name: signer.startsWith("Issuer/") ? `${signer} in ${place.namespace}` : signer,
      children: [],
    };
    if (!named.has(id)) roots.push(tree);
    named.set(id, tree);
    return tree;
  }

  const levels = new Map<Tree, number>();
  for (const start of trees) {
    const unplaced = new Set<Tree>();
    for (let tree: Tree | undefined = start; tree && !levels.has(tree) && !unplaced.has(tree); tree = parentOf(tree)) {
      unplaced.add(tree);
    }
    // From the top down. In a ring the top one's signer has no level yet, and so the ring is cut there.
    for (const tree of [...unplaced].reverse()) {
      const parent = parentOf(tree);
      const level = (parent && levels.get(parent)) ?? MOST_LEVELS;
      levels.set(tree, level < MOST_LEVELS ? level + 1 : 1);
      if (parent && level < MOST_LEVELS) parent.children.push(tree);
      else if (!parent && tree.row?.signature === "unverified") namedSigner(tree.row).children.push(tree);
      else roots.push(Object.assign(tree, { signer: parent?.row }));
    }
  }
  return roots;
}

/** The rows of these trees, at every level. */
export function rowsIn(trees: Tree[]): Holding[] {
  const all = [...trees];
  for (const tree of all) {
    for (const child of tree.children) all.push(child);
  }
  return all.flatMap(({ row }) => row ?? []);
}
