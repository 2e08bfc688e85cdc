// What `who-can` answers for one Secret.
import type { JSX } from "preact";
import type { Holding, Row, Standing, Way, WhoCanAnswer } from "../core/answers";
import { Detail } from "../table";
import { Few, Prose } from "../text";
import { number, printable } from "../words";

const WAYS: Record<Way, string> = {
  read: "reads the Secret",
  workload: "runs a Pod beside it",
  exec: "enters a Pod that has it",
  become: "acts as another subject",
  grant: "grants itself access",
  node: "goes through a node",
  deputy: "has a controller fetch it",
  copy: "gets a copy of the key",
  host: "runs a privileged Pod",
  webhook: "sees its next write by a webhook",
  issuer: "asks its issuer",
};

const STANDINGS: Record<Standing, string> = {
  outsider: "Outsiders: neither readers nor trusted",
  holder: "Can get the key",
  reader: "Readers",
  trusted: "Trusted",
  uncertain: "May get the key, depending on what the input does not show",
  signature: "Can get a signature, not the key",
};

/** The others start closed, which leaves the rest of the answer in view. */
const OPEN: Standing[] = ["outsider", "holder"];

function whyUnasked({ content, has_key }: Holding): string {
  if (has_key) return "The key lies outside a Secret. Whoever may read an object that holds it has it.";
  return content === "request" ? "The input has no key for it yet." : "The input does not have its private key.";
}

export function WhoCan({ row, answer }: { row: Holding; answer: WhoCanAnswer | null }): JSX.Element {
  const key = answer?.keys[0];
  const standings = [...new Set(key?.access.map(({ standing }) => standing))];
  return (
    <section id="who-can">
      <h3>Who can get the key</h3>
      {!key && <p>{whyUnasked(row)}</p>}
      {key?.pushedBy.map((pusher) => (
        <p class="notice bad" key={pusher}>
          Sent to a store by {printable(pusher)}. Whoever reads that store has the key.
        </p>
      ))}
      {answer?.answer === "unknown" && <p class="notice">Unknown: the input has no bindings.</p>}
      {answer?.answer === "known" && standings.length === 0 && <p>No binding in the input opens a way.</p>}
      {standings.map((standing) => (
        <Group key={standing} standing={standing} rows={key?.access.filter((row) => row.standing === standing) ?? []} />
      ))}
      {answer?.notFollowed.map(({ name, through, subjects }) => (
        <details key={through}>
          <summary>
            Not followed: {printable(name)} acts for others ({number(subjects.length)})
          </summary>
          <Few items={subjects} draw={printable} />
        </details>
      ))}
      {answer?.lacks.map((lack) => (
        <p class="hint" key={lack}>
          <Prose text={lack} />
        </p>
      ))}
    </section>
  );
}

function Group({ standing, rows }: { standing: Standing; rows: Row[] }): JSX.Element {
  return (
    <details data-standing={standing} open={OPEN.includes(standing)}>
      <summary class={standing === "outsider" ? "bad" : undefined}>
        {STANDINGS[standing]} ({number(rows.length)})
      </summary>
      <Few
        items={rows}
        draw={({ subject, way, through }) => (
          <details>
            <summary class="subject">
              <strong>{printable(subject)}</strong> {WAYS[way]}
            </summary>
            <Detail text={through.join(" → ")} />
          </details>
        )}
      />
    </details>
  );
}
