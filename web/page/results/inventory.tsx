import type { JSX } from "preact";
import type { Holding } from "../core/shapes";
import { expiryTone, expiryWords } from "../expiry";
import { type Column, Detail, Table } from "../table";
import { fullName, printable } from "../words";

interface Props {
  id: string;
  rows: Holding[];
  now: number;
  onChoose: (row: Holding) => void;
}

const where = ({ place, field }: Holding): string => (field ? `${place.kind}, ${field}` : place.kind);

export function InventoryTable({ id, rows, now, onChoose }: Props): JSX.Element {
  const columns: Column<Holding>[] = [
    {
      title: "Object",
      text: (row) => [fullName(row.place), where(row), row.subject, ...row.dns_names].join(" "),
      cell: (row) => (
        <>
          <button type="button" class="link" onClick={() => onChoose(row)}>
            {printable(fullName(row.place))}
          </button>
          <Detail text={where(row)} />
        </>
      ),
    },
    { title: "Role", text: ({ role }) => role },
    { title: "Exposed", text: ({ exposure }) => exposure },
    { title: "Owner", text: ({ owner }) => owner },
    { title: "Signer", text: ({ signer }) => signer },
    {
      title: "Expires",
      text: ({ expires }) => expires,
      rank: ({ not_after }) => not_after ?? Number.MAX_SAFE_INTEGER,
      cell: ({ expires, not_after }) => (
        <span class={`whole ${expiryTone(not_after, now)}`}>
          {expires || "–"}
          <Detail text={expiryWords(not_after, now)} />
        </span>
      ),
    },
  ];
  return <Table id={id} noun="keys and certificates" rows={rows} columns={columns} sortBy="Expires" />;
}
