// One key: what it is, who can reach it, and by which objects.
import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import { whoCan } from "../core/client";
import type { Access, Holding, Reach } from "../core/shapes";
import { type Column, Table } from "../table";
import { count, fullName, messageOf, number, printable } from "../words";
import { Graph } from "./graph";
import { paths, rank, standingWords, wayWords } from "./paths";

export function ChosenKey({ holding }: { holding: Holding }): JSX.Element {
  const { place, subject, dns_names, signer, expires, renewed_by, has_key } = holding;
  const hasSecretKey = has_key && place.kind === "Secret";
  const facts = Object.entries({
    Subject: subject,
    Names: dns_names.join(", "),
    Signer: signer,
    Expires: expires,
    "Renewed by": renewed_by,
  });
  return (
    <>
      <h3>
        {hasSecretKey ? "Who can reach" : place.kind} {printable(fullName(place))}
      </h3>
      <dl class="facts">
        {facts.map(
          ([term, text]) =>
            text && (
              <div key={term}>
                <dt>{term}</dt>
                <dd>{printable(text)}</dd>
              </div>
            ),
        )}
      </dl>
      {hasSecretKey ? <WhoCan holding={holding} /> : <p class="hint">Paths are shown for private keys in Secrets.</p>}
    </>
  );
}

function WhoCan({ holding }: { holding: Holding }): JSX.Element {
  const [answer, setAnswer] = useState<{ holding: Holding; reach?: Reach; problem?: string }>();
  useEffect(() => {
    whoCan(holding.place.namespace, holding.place.name).then(
      (reach) => setAnswer({ holding, reach }),
      (error) => setAnswer({ holding, problem: messageOf(error) }),
    );
  }, [holding]);
  if (answer?.holding !== holding) return <p class="hint">Following the paths…</p>;
  if (!answer.reach) return <p class="notice bad">The paths are not known: {answer.problem}</p>;

  const { access, lacks } = answer.reach;
  return (
    <div id="reach">
      {lacks.map((lack) => (
        <p class="notice" key={lack}>
          {printable(lack)}
        </p>
      ))}
      {access.length > 0 ? (
        <Paths holding={holding} access={access} />
      ) : (
        <p class="hint">The input shows no path to it.</p>
      )}
    </div>
  );
}

function Paths({ holding, access }: { holding: Holding; access: Access[] }): JSX.Element {
  const { boxes, arrows, hidden } = paths(holding, access);
  const columns: Column<Access>[] = [
    { title: "Subject", text: ({ subject }) => subject },
    { title: "Standing", text: (row) => standingWords(row, holding), rank },
    { title: "Way", text: (row) => `${row.way}: ${wayWords(row)}` },
    { title: "Through", text: ({ through }) => through.join(" → ") },
  ];
  return (
    <>
      <Graph id="paths" label="Who can reach the key" boxes={boxes} arrows={arrows} />
      <details>
        <summary>
          List {count(access.length, "path")}
          {hidden > 0 && `, with ${number(hidden)} not drawn`}
        </summary>
        <p class="hint">
          The contract lets a <em>reader</em> have this key, and a <em>trusted</em> subject have any. Whoever else can
          get a guarded key is an <em>outsider</em>.
        </p>
        <Table id="access" noun="paths" rows={access} columns={columns} sortBy="Standing" />
      </details>
    </>
  );
}
