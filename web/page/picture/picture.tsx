// Who signs whom.
import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import type { Holding } from "../core/answers";
import { SOON_DAYS } from "../expiry";
import { forest } from "./forest";
import { type Scene, Trees } from "./trees";

const STEPS: Record<string, number> = { ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1 };

function moveFocus(event: KeyboardEvent, picture: HTMLElement): void {
  const step = STEPS[event.key];
  if (!step || event.altKey || event.metaKey) return;
  event.preventDefault();
  const boxes = [...picture.querySelectorAll("button")];
  boxes[boxes.indexOf(event.target as HTMLButtonElement) + step]?.focus();
}

export function Picture({ rows, scene }: { rows: Holding[]; scene: Scene }): JSX.Element {
  const trees = useMemo(() => forest(rows), [rows]);
  return (
    <section class="card" id="picture" tabIndex={-1} aria-labelledby="picture-title">
      <h2 id="picture-title">Who signs whom</h2>
      <ul class="legend">
        <li class="verified">verified signature</li>
        <li class="by-name">by name only</li>
        <li class="broken">outage</li>
        <li class="soon">copied, or expires within {SOON_DAYS} days</li>
        <li class="danger">expired, broken, or others can get it</li>
      </ul>
      <figure id="signers" aria-labelledby="picture-title" onKeyDown={(event) => moveFocus(event, event.currentTarget)}>
        <Trees trees={trees} scene={scene} isTop />
      </figure>
    </section>
  );
}
