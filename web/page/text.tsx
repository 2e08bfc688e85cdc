// Small pieces of text that every part of the page uses.
import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";
import { number, printable } from "./words";

const FIRST_SHOWN = 5;
const MORE_SHOWN = 100;

/** A sentence of the core, which puts code between backticks. */
export function Prose({ text }: { text: string }): JSX.Element {
  const parts = printable(text).split(/`([^`]*)`/);
  return <>{parts.map((part, at) => (at % 2 === 1 ? <code key={at}>{part}</code> : part))}</>;
}

/** An error, beside what has caused it. */
export function Problem({ id, text }: { id: string; text?: string }): JSX.Element {
  return (
    <p class="notice bad" id={id} role="alert" hidden={text === undefined}>
      <Prose text={text ?? ""} />
    </p>
  );
}

/** A list that starts with its first few items. */
export function Few<Item>({ items, draw }: { items: Item[]; draw: (item: Item) => ComponentChildren }): JSX.Element {
  const [most, setMost] = useState(FIRST_SHOWN);
  const rest = items.length - most;
  return (
    <>
      <ul>
        {items.slice(0, most).map((item) => (
          <li key={item}>{draw(item)}</li>
        ))}
      </ul>
      {items.length > FIRST_SHOWN && (
        <button type="button" class="link more" onClick={() => setMost(rest > 0 ? most + MORE_SHOWN : FIRST_SHOWN)}>
          {rest > 0 ? `${number(rest)} more` : "Fewer"}
        </button>
      )}
    </>
  );
}
