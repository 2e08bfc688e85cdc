// Where the findings stand in the picture.
import type { Holding, Report, Reported } from "../core/answers";
import { reference } from "../words";

export interface Marks {
  /** The findings on the certificate's home, or that name it. */
  findings: Reported[];
  /** Outages between the certificate and its signer. */
  onSignature: Reported[];
  /** Outages between the certificate and an object that serves, mounts or trusts it. */
  onConsumers: Reported[];
}

export type MarksOf = (row: Holding) => Marks;

export function markRows({ inventory, check, outageRules }: Report): MarksOf {
  const byHome = new Map<string, Holding>();
  // An object can be the home of a leaf, and of a CA in its chain. It stands for the one whose key it has.
  for (const row of inventory) {
    if (row.has_key || !byHome.has(reference(row.place))) byHome.set(reference(row.place), row);
  }
  const byPin = new Map(inventory.map((row) => [row.public_key, row]));
  const marks = new Map(
    inventory.map((row): [Holding, Marks] => [row, { findings: [], onSignature: [], onConsumers: [] }]),
  );

  for (const finding of check.findings) {
    const homes = [finding, ...finding.related].map((place) => byHome.get(reference(place)));
    const pinned = finding.about?.pin ? byPin.get(finding.about.pin) : undefined;
    const rows = [...new Set([...homes, pinned])].filter((row) => row !== undefined);
    for (const row of rows) marks.get(row)?.findings.push(finding);
    if (!outageRules.includes(finding.rule)) continue;
    // It is about the certificate itself, or else about a consumer of the first one that it names.
    const [own, ...related] = homes;
    const isOwn = own?.has_key || finding.kind === "Certificate";
    const row = (isOwn ? undefined : related.find(Boolean)) ?? rows[0];
    if (row) marks.get(row)?.[isOwn ? "onSignature" : "onConsumers"].push(finding);
  }
  return (row) => marks.get(row) ?? { findings: [], onSignature: [], onConsumers: [] };
}
