import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { Holding, Report } from "../core/shapes";
import type { Audit } from "../core/use-audit";
import { Picture } from "../picture/picture";
import { fullName } from "../words";
import { Findings } from "./findings";
import { InventoryTable } from "./inventory";
import { Labels } from "./labels";
import { Summary } from "./summary";

export function Results({ audit }: { audit: Audit }): JSX.Element {
  const { report } = audit;
  // Typing changes no report, and so draws nothing again.
  const details = useMemo(() => report && report.objects > 0 && <Details report={report} />, [report]);
  return (
    <section class="results" id="results" tabIndex={-1} aria-label="Results" aria-busy={audit.isBusy}>
      <Summary audit={audit} />
      {details}
    </section>
  );
}

/** Names a row from one check to the next. */
const identity = ({ place, field, subject }: Holding): string => `${place.kind} ${fullName(place)} ${field} ${subject}`;

/** The key to show before the user has chosen one: the CA that most outsiders can reach. */
function mostReachable(inventory: Holding[]): Holding | undefined {
  const keys = inventory.filter((row) => row.is_ca && row.has_key && row.same_as === null);
  return keys.sort((a, b) => (b.reachable_by ?? -1) - (a.reachable_by ?? -1))[0];
}

function Details({ report }: { report: Report }): JSX.Element {
  const { inventory, now } = report;
  const [choice, setChoice] = useState<string>();
  const chosen = inventory.find((row) => identity(row) === choice) ?? mostReachable(inventory);
  const choose = (row: Holding): void => setChoice(identity(row));
  const show = (row: Holding): void => {
    choose(row);
    document.getElementById("chosen")?.focus();
  };
  return (
    <>
      {inventory.length > 0 && <Picture report={report} chosen={chosen} onChoose={choose} onShow={show} />}
      {report.findings.length > 0 && <Findings findings={report.findings} />}
      {inventory.length > 0 && (
        <section class="card" id="inventory-section" aria-labelledby="inventory-title">
          <h2 id="inventory-title">Inventory</h2>
          <p class="hint">Every key and certificate in the input, the first to expire on top.</p>
          <InventoryTable id="inventory" rows={inventory} now={now} onChoose={show} />
        </section>
      )}
      {report.labelled.length > 0 && <Labels labelled={report.labelled} />}
    </>
  );
}
