// Who signs whom, and below it the chosen key.
import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { Holding, Report } from "../core/shapes";
import { SOON_DAYS } from "../expiry";
import { InventoryTable } from "../results/inventory";
import { printable } from "../words";
import { describe, holdingsOf, title, urgency } from "./boxes";
import { ChosenKey } from "./chosen-key";
import { fold, type Group } from "./fold";
import { forest, type Signed } from "./forest";
import { type Arrow, type Box, Graph } from "./graph";

interface Props {
  report: Report;
  chosen?: Holding;
  onChoose: (holding: Holding) => void;
  /** Chooses, and moves the focus to the chosen key. */
  onShow: (holding: Holding) => void;
}

export function Picture({ report: { inventory, now }, chosen, onChoose, onShow }: Props): JSX.Element {
  const [openId, setOpenId] = useState<string>();
  const roots = useMemo(() => forest(inventory), [inventory]);
  const groups = useMemo(() => {
    const urgencyOf = ({ holding }: Signed): number => (holding ? urgency(holding, now) : 0);
    const hasBox = ({ members }: Group): boolean => members.length === 1 && members[0]?.holding === chosen;
    const plain = fold(roots, urgencyOf);
    if (!chosen || plain.some(hasBox)) return plain;
    return fold(roots, (node) => (node.holding === chosen ? Number.MAX_SAFE_INTEGER : urgencyOf(node)));
  }, [roots, chosen, now]);
  const open = groups.find(({ id, members }) => id === openId && members.length > 1);

  function toBox(group: Group): Box {
    const box = describe(group, now);
    const [holding] = holdingsOf(group);
    if (!holding) return box;
    if (group.members.length === 1) return { ...box, isChosen: holding === chosen, onChoose: () => onChoose(holding) };
    return { ...box, isChosen: group === open, onChoose: () => setOpenId(group === open ? undefined : group.id) };
  }

  function toArrows({ id, parent }: Group): Arrow[] {
    if (!parent) return [];
    const isVerified = parent.members.every(({ holding }) => holding);
    return [{ from: parent.id, to: id, look: isVerified ? "" : "unverified" }];
  }

  return (
    <section class="card" aria-labelledby="picture-title">
      <div class="headline">
        <h2 id="picture-title">Who signs whom</h2>
        <ul class="legend">
          <li class="verified">verified signature</li>
          <li class="unverified">by name only</li>
          <li class="soon">expires within {SOON_DAYS} days</li>
          <li class="danger">expired, or outsiders can get it</li>
        </ul>
      </div>
      <p class="hint">Choose a key to see who can reach it, or a stack to list what it holds.</p>
      <Graph id="signers" label="Who signs whom" boxes={groups.map(toBox)} arrows={groups.flatMap(toArrows)} />
      {open && (
        <div class="part">
          <h3>{printable(title(open))}</h3>
          <InventoryTable key={open.id} id="folded" rows={holdingsOf(open)} now={now} onChoose={onShow} />
        </div>
      )}
      <div class="part" id="chosen" tabIndex={-1}>
        {chosen && <ChosenKey holding={chosen} />}
      </div>
    </section>
  );
}
