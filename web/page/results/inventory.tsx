import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import type { Holding } from "../core/answers";
import { expiryTone, expiryWords } from "../expiry";
import { title } from "../picture/boxes";
import { type Column, Detail, Table } from "../table";
import { count, printable, reference } from "../words";

interface Props {
  rows: Holding[];
  now: number;
  onChoose: (row: Holding) => void;
}

export const signerOf = ({ signature, signer }: Holding): string => (signature === "itself" ? "itself" : signer);

const where = ({ place, holders }: Holding): string =>
  reference(place) + (holders.length > 1 ? `, and ${count(holders.length - 1, "more object")}` : "");

function columns(now: number, onChoose: Props["onChoose"]): Column<Holding>[] {
  return [
    {
      title: "Subject",
      text: (row) =>
        [title(row), ...row.dns_names, ...[row, ...row.holders].map(({ place }) => reference(place))].join(" "),
      cell: (row) => (
        <>
          <button type="button" class="link" onClick={() => onChoose(row)}>
            {printable(title(row))}
          </button>
          <Detail text={where(row)} />
        </>
      ),
    },
    { title: "Signer", text: signerOf },
    {
      title: "Expires",
      text: ({ expires, not_after }) => `${expires} ${expiryWords(not_after, now)}`,
      rank: ({ not_after }) => not_after ?? Number.MAX_SAFE_INTEGER,
      cell: ({ expires, not_after }) => (
        <span class={`whole ${expiryTone(not_after, now)}`}>
          {expires || "–"}
          <Detail text={expiryWords(not_after, now)} />
        </span>
      ),
    },
    { title: "Renewer", text: ({ renewed_by }) => renewed_by },
    { title: "Exposed", text: ({ exposure }) => exposure },
  ];
}

export function Inventory({ rows, now, onChoose }: Props): JSX.Element {
  const shown = useMemo(() => columns(now, onChoose), [now, onChoose]);
  return (
    <section class="card" id="inventory-section" tabIndex={-1} aria-labelledby="inventory-title">
      <h2 id="inventory-title">Inventory</h2>
      <p class="hint">Each certificate and key once, the first to expire on top.</p>
      <Table id="inventory" noun="keys and certificates" rows={rows} columns={shown} sortBy="Expires" />
    </section>
  );
}
