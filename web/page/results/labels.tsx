import type { JSX } from "preact";
import type { Labelled } from "../core/answers";
import { type Column, Detail, Table } from "../table";
import { fullName, printable } from "../words";

const changes = ({ labels }: Labelled): string[] =>
  Object.entries(labels).map(([key, value]) => (value === null ? `− ${key}` : `+ ${key}=${value}`));

const COLUMNS: Column<Labelled>[] = [
  {
    title: "Object",
    text: ({ place }) => `${fullName(place)} ${place.kind}`,
    cell: ({ place }) => (
      <>
        {printable(fullName(place))}
        <Detail text={place.kind} />
      </>
    ),
  },
  {
    title: "Changes",
    text: (row) => changes(row).join(" "),
    cell: (row) =>
      changes(row).map((change) => (
        <code class="chip" key={change}>
          {printable(change)}
        </code>
      )),
  },
];

export function Labels({ labelled }: { labelled: Labelled[] }): JSX.Element {
  return (
    <section class="card" id="labels-section" tabIndex={-1} aria-labelledby="labels-title">
      <h2 id="labels-title">Labels</h2>
      <p class="hint">
        Installed in a cluster, the policy labels each object with what it holds, its owner and its expiry, so that{" "}
        <code>kubectl get -l</code> finds it. It would add (+) or remove (−) these labels, and change nothing else.
      </p>
      <Table id="labels" noun="labels" rows={labelled} columns={COLUMNS} sortBy="Object" />
    </section>
  );
}
