// All that follows the summary.
import type { JSX } from "preact";
import { useCallback, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { ChosenKey } from "../chosen/chosen-key";
import type { Holding } from "../core/answers";
import type { Checked } from "../core/use-audit";
import { markRows } from "../picture/marks";
import { Picture } from "../picture/picture";
import { reference } from "../words";
import { Findings } from "./findings";
import { Inventory } from "./inventory";
import { Labels } from "./labels";

/** Names a row from one check of the same manifests to the next. */
const identity = ({ place, public_key, issuer, certificates }: Holding): string =>
  JSON.stringify([reference(place), place.file, place.line, public_key, issuer, certificates]);

export function Details({ report, checker }: Checked): JSX.Element {
  const { inventory, check, labelled, now } = report;
  const marksOf = useMemo(() => markRows(report), [report]);
  const [choice, setChoice] = useState<{ row: Holding; from: Element | null }>();
  const chosen = useMemo(() => {
    if (!choice || inventory.includes(choice.row)) return choice?.row;
    const wanted = identity(choice.row);
    return inventory.find((row) => identity(row) === wanted);
  }, [inventory, choice]);
  const onChoose = useCallback((row: Holding) => setChoice({ row, from: document.activeElement }), []);

  const panel = useRef<HTMLElement>(null);
  useLayoutEffect(() => {
    if (!choice) return;
    panel.current?.focus({ preventScroll: true });
    panel.current?.scrollTo(0, 0);
    panel.current?.scrollIntoView({ block: "nearest" });
  }, [choice]);

  function close(): void {
    setChoice(undefined);
    if (choice?.from instanceof HTMLElement) choice.from.focus();
  }

  return (
    <div class="details">
      <div class="sections">
        {inventory.length > 0 && <Picture rows={inventory} scene={{ now, marksOf, chosen, onChoose }} />}
        {check.findings.length > 0 && <Findings findings={check.findings} />}
        {inventory.length > 0 && <Inventory rows={inventory} now={now} onChoose={onChoose} />}
        {labelled.length > 0 && <Labels labelled={labelled} />}
      </div>
      {inventory.length > 0 && (
        <aside
          class={chosen ? "card" : "card idle"}
          id="chosen"
          ref={panel}
          tabIndex={-1}
          aria-label="The chosen key"
          onKeyDown={({ key }) => key === "Escape" && close()}
        >
          {chosen ? (
            <ChosenKey
              key={chosen}
              row={chosen}
              position={inventory.indexOf(chosen)}
              findings={marksOf(chosen).findings}
              checker={checker}
              onClose={close}
            />
          ) : (
            <p class="hint">Choose a box to see who can get its key, what trusts it, and what breaks if it changes.</p>
          )}
        </aside>
      )}
    </div>
  );
}
