// One key: what it is, who can get it, what trusts it, and what breaks if it changes.
import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Chosen, Holding, Reported } from "../core/answers";
import type { Checker } from "../core/checker";
import { title } from "../picture/boxes";
import { signerOf } from "../results/inventory";
import { Few, Problem, Prose } from "../text";
import { messageOf, printable, reference } from "../words";
import { Rotation, Users } from "./rotation";
import { WhoCan } from "./who-can";

interface Props {
  row: Holding;
  /** The row's position in the report. */
  position: number;
  findings: Reported[];
  checker: Checker;
  onClose: () => void;
}

export function ChosenKey({ row, position, findings, checker, onClose }: Props): JSX.Element {
  const [{ answer, problem }, setOutcome] = useState<{ answer?: Chosen; problem?: string }>({});
  useEffect(() => {
    const asking = new AbortController();
    checker.choose(position, asking.signal).then(
      (answer) => setOutcome({ answer }),
      (error) =>
        setOutcome({ problem: `The checker stopped (${messageOf(error)}), so who can get this key is unknown.` }),
    );
    return () => asking.abort();
  }, [checker, position]);

  const facts = Object.entries({
    Signer: signerOf(row),
    Expires: row.expires,
    "Renewed by": row.renewed_by,
    Names: row.dns_names.join(", "),
    Pin: row.public_key,
  });
  return (
    <>
      <div class="headline">
        <h2>{printable(title(row))}</h2>
        <button type="button" class="link" onClick={onClose}>
          Close
        </button>
      </div>
      <p class="hint">{printable(reference(row.place))}</p>
      <Problem id="chosen-problem" text={problem} />
      {!answer && !problem && <p class="hint">Following the ways to it…</p>}
      {answer && (
        <div id="answer">
          <WhoCan row={row} answer={answer.whoCan} />
          {answer.impact ? <Rotation impact={answer.impact} /> : <Users users={answer.users} />}
        </div>
      )}
      {findings.length > 0 && (
        <section id="its-findings">
          <h3>Findings</h3>
          <Few
            items={findings}
            draw={(finding) => (
              <>
                <code>{finding.rule}</code> on {printable(reference(finding))}
                <small class="detail">
                  <Prose text={finding.message} />
                </small>
              </>
            )}
          />
        </section>
      )}
      <section id="facts">
        <h3>About it</h3>
        <dl>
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
        {row.holders.length > 0 && <h4>Held by</h4>}
        <Few
          items={row.holders}
          draw={({ place, has_key }) => printable(reference(place)) + (has_key ? ", with the key" : "")}
        />
      </section>
    </>
  );
}
