// What `impact` answers for one CA.
import type { JSX } from "preact";
import type { Impact, Item, Place } from "../core/answers";
import { Detail } from "../table";
import { Few, Prose } from "../text";
import { number, printable, reference } from "../words";

const drawItem = ({ place, via, note }: Item): JSX.Element => (
  <>
    {printable(reference(place))}
    <Detail text={[via && `through ${reference(via)}`, note].filter(Boolean).join("; ")} />
  </>
);

const capitalised = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

export function Rotation({ impact: { steps, gaps, unseen } }: { impact: Impact }): JSX.Element {
  const trusting = steps.find(({ action }) => action === "trust")?.items ?? [];
  const others = steps.filter(({ action }) => action !== "trust");
  return (
    <>
      <section id="trust">
        <h3>What trusts it</h3>
        {trusting.length === 0 ? <p>Nothing in the input.</p> : <Few items={trusting} draw={drawItem} />}
      </section>
      <section id="rotation">
        <h3>What breaks if it changes</h3>
        <p class="hint">All of these, unless the objects above first get the new root too, and you keep this order.</p>
        {others.map(({ action, title, items }) => (
          <details key={action}>
            <summary>
              <Prose text={title} /> ({number(items.length)})
            </summary>
            <Few items={items} draw={drawItem} />
          </details>
        ))}
        <p class="hint">
          <Prose text={[...gaps, `This cannot see ${unseen.join("; ")}.`].map(capitalised).join(". ")} />
        </p>
      </section>
    </>
  );
}

export function Users({ users }: { users: Place[] }): JSX.Element {
  return (
    <section id="users">
      <h3>What breaks if it changes</h3>
      {users.length === 0 && <p>Nothing in the input serves or mounts it.</p>}
      <Few items={users} draw={(place) => printable(reference(place))} />
    </section>
  );
}
