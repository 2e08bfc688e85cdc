import type { JSX } from "preact";
import type { Finding } from "../core/shapes";
import { type Column, Detail, Table } from "../table";
import { fullName, location, printable } from "../words";

const where = ({ kind, file, fieldLine }: Finding): string => `${kind} in ${location(file, fieldLine)}`;

const COLUMNS: Column<Finding>[] = [
  {
    title: "Action",
    text: ({ action }) => action,
    cell: ({ action }) => <span class={action === "deny" ? "badge bad" : "badge warn"}>{action}</span>,
  },
  { title: "Rule", text: ({ rule }) => rule, cell: ({ rule }) => <code class="whole">{rule}</code> },
  {
    title: "Object",
    text: (finding) => `${fullName(finding)} ${where(finding)}`,
    cell: (finding) => (
      <>
        {printable(fullName(finding))}
        <Detail text={where(finding)} />
      </>
    ),
  },
  {
    title: "Finding",
    text: ({ field, message }) => `${field}: ${message}`,
    cell: ({ field, message }) => (
      <>
        <code>{printable(field)}</code>: {printable(message)}
      </>
    ),
  },
];

export function Findings({ findings }: { findings: Finding[] }): JSX.Element {
  return (
    <section class="card" id="findings-section" aria-labelledby="findings-title">
      <h2 id="findings-title">Findings</h2>
      <p class="hint">A denial is a write that the policy would refuse. A warning lets the write through.</p>
      <Table id="findings" noun="findings" rows={findings} columns={COLUMNS} sortBy="Action" />
    </section>
  );
}
