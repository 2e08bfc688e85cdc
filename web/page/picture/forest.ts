// The inventory as trees of who signs whom. Each certificate stands once, however many objects hold it.
import type { Holding } from "../core/shapes";

export interface Signed {
  id: string;
  /** Absent for a signer that is known only by name. */
  holding?: Holding;
  name: string;
  children: Signed[];
}

export function forest(inventory: Holding[]): Signed[] {
  const issued = inventory.filter(({ place, renewed_by }) => place.kind === "Secret" && renewed_by === "cert-manager");
  const namespacesWithIssued = new Set(issued.map(({ place }) => place.namespace));
  const nodes = new Map<number, Signed>();
  inventory.forEach((holding, at) => {
    // A copy of a certificate is no news, but a copy of its key is.
    if (holding.same_as !== null && !holding.has_key) return;
    // A cert-manager Certificate stands in for its Secret where the input has none of those, as in a chart.
    if (holding.place.kind === "Certificate" && namespacesWithIssued.has(holding.place.namespace)) return;
    nodes.set(at, { id: `row ${at}`, holding, name: holding.place.name, children: [] });
  });

  const parents = new Map<Signed, Signed>();
  const outsiders = new Map<string, Signed>();
  const roots: Signed[] = [];

  function outsider({ issuer, subject, place }: Holding): Signed | undefined {
    if (!issuer || issuer === subject) return undefined;
    const id = `outsider ${issuer} ${issuer.startsWith("Issuer/") ? place.namespace : ""}`;
    const node = outsiders.get(id) ?? { id, name: issuer, children: [] };
    if (!outsiders.has(id)) roots.push(node);
    outsiders.set(id, node);
    return node;
  }

  function signerOf(holding: Holding): Signed | undefined {
    const at = (inventory[holding.same_as ?? -1] ?? holding).signed_by;
    return at === null ? outsider(holding) : (nodes.get(at) ?? nodes.get(inventory[at]?.same_as ?? -1));
  }

  function descendsFrom(node: Signed | undefined, ancestor: Signed): boolean {
    while (node && node !== ancestor) node = parents.get(node);
    return node !== undefined;
  }

  for (const node of nodes.values()) {
    const signer = node.holding && signerOf(node.holding);
    // Two CAs may sign each other. The ring is cut, so that both are still drawn.
    if (signer && !descendsFrom(signer, node)) {
      parents.set(node, signer);
      signer.children.push(node);
    } else {
      roots.push(node);
    }
  }
  return roots;
}

/** The nodes, and all that they sign. */
export function withDescendants(nodes: Signed[]): Signed[] {
  const all = [...nodes];
  for (const node of all) {
    for (const child of node.children) all.push(child);
  }
  return all;
}
