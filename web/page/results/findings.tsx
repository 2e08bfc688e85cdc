import type { JSX } from "preact";
import type { Reported } from "../core/answers";
import { type Column, Detail, Table } from "../table";
import { Prose } from "../text";
import { fullName, location, printable, reference } from "../words";

const where = ({ kind, file, fieldLine }: Reported): string => `${kind} in ${location(file, fieldLine)}`;

const remarks = ({ certain, date, related }: Reported): string =>
  [
    certain ? "" : "This rests on something that the input does not show.",
    date ? `Due on ${date}.` : "",
    related.length > 0 ? `See also ${related.map(reference).join(", ")}.` : "",
  ].join(" ");

const COLUMNS: Column<Reported>[] = [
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
    text: (finding) => `${finding.field}: ${finding.message} ${remarks(finding)}`,
    cell: (finding) => (
      <>
        <code>{printable(finding.field)}</code>: <Prose text={finding.message} />
        <Detail text={remarks(finding)} />
      </>
    ),
  },
];

export function Findings({ findings }: { findings: Reported[] }): JSX.Element {
  return (
    <section class="card" id="findings-section" tabIndex={-1} aria-labelledby="findings-title">
      <h2 id="findings-title">Findings</h2>
      <p class="hint">A denial is a write that the policy would refuse. A warning lets the write through.</p>
      <Table id="findings" noun="findings" rows={findings} columns={COLUMNS} sortBy="Action" />
    </section>
  );
}
