// The trees, as nested lists. A box lies inside its signer's item, so an arrow cannot come from another.
import type { JSX } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Holding, Reported } from "../core/answers";
import { count, number, printable, reference } from "../words";
import { alarms, facts, type Line, stackLines, title, worst } from "./boxes";
import { rowsIn, type Tree } from "./forest";
import type { MarksOf } from "./marks";

/** How many CAs and leaves get a box before the rest become a stack. */
const AT_THE_TOP = { signers: 40, leaves: 10 };
const BELOW_A_CA = { signers: 8, leaves: 3 };
const OPENED_AT_ONCE = 50;
const MOST_CONSUMERS = 3;
const ORDER = { bad: 0, warn: 1, plain: 2 };

export interface Scene {
  now: number;
  marksOf: MarksOf;
  chosen?: Holding;
  onChoose: (row: Holding) => void;
}

const isSigner = ({ row, children }: Tree): boolean => !row || row.is_ca || children.length > 0;
const isVerified = ({ row }: Tree): boolean => row?.signature === "verified";

function alarmsIn(trees: Tree[], now: number, marksOf: MarksOf): ReturnType<typeof alarms> {
  return rowsIn(trees).flatMap((row) => alarms(row, marksOf(row), now));
}

/** Those that get a box from the start, and the rest. The most alarming go first, and then the largest. */
function divide(trees: Tree[], room: typeof AT_THE_TOP, now: number, marksOf: MarksOf): [Tree[], Tree[]] {
  const ranked = trees.map((tree) => ({
    tree,
    tone: ORDER[worst(alarmsIn([tree], now, marksOf))],
    size: rowsIn([tree]).length,
  }));
  const ordered = ranked.sort((a, b) => a.tone - b.tone || b.size - a.size).map(({ tree }) => tree);
  const [signers, leaves] = [ordered.filter(isSigner), ordered.filter((tree) => !isSigner(tree))];
  const first = [...signers.splice(0, room.signers), ...leaves.splice(0, room.leaves)];
  const rest = [...signers, ...leaves];
  return rest.length === 1 ? [[...first, ...rest], []] : [first, rest];
}

export function Trees({ trees, scene, isTop }: { trees: Tree[]; scene: Scene; isTop?: boolean }): JSX.Element {
  const { now, marksOf } = scene;
  const room = isTop ? AT_THE_TOP : BELOW_A_CA;
  const [first, rest] = useMemo(() => divide(trees, room, now, marksOf), [trees, room, now, marksOf]);
  const [opened, setOpened] = useState(0);
  const stacked = useMemo(() => rest.slice(opened), [rest, opened]);
  const lines = useMemo(() => stackLines(alarmsIn(stacked, now, marksOf)), [stacked, now, marksOf]);

  // An opened stack may be gone, so the focus goes to the first box that came out of it.
  const list = useRef<HTMLUListElement>(null);
  const firstNew = opened > 0 ? first.length + opened - OPENED_AT_ONCE : -1;
  useLayoutEffect(() => list.current?.children[firstNew]?.querySelector("button")?.focus(), [firstNew]);

  const unverified = stacked.filter((tree) => !isVerified(tree)).length;
  const byName = !isTop && unverified > 0 ? [{ text: `${number(unverified)} by name only` }] : [];
  const cas = stacked.filter(isSigner).length;
  const leaves = stacked.length - cas;
  const parts = [
    cas > 0 && count(cas, "more CA"),
    leaves > 0 && `${number(leaves)} more ${leaves > 1 ? "leaves" : "leaf"}`,
  ];
  return (
    <ul class={isTop ? "forest" : "signed"} ref={list}>
      {[...first, ...rest.slice(0, opened)].map((tree, at) => (
        <Branch key={at} tree={tree} scene={scene} />
      ))}
      {stacked.length > 0 && (
        <li class={unverified < stacked.length ? "" : "unverified"}>
          <button
            type="button"
            class={`box stack is-${worst(lines)}`}
            onClick={() => setOpened(opened + OPENED_AT_ONCE)}
          >
            <Lines lines={[{ text: parts.filter(Boolean).join(" and ") }, ...byName, ...lines]} />
          </button>
        </li>
      )}
    </ul>
  );
}

function Branch({ tree, scene }: { tree: Tree; scene: Scene }): JSX.Element {
  const { row, name, children, signer } = tree;
  const below = children.length > 0 && <Trees trees={children} scene={scene} />;
  if (!row) {
    return (
      <li>
        <div class="box named">
          <Lines lines={[{ text: name || "(no name)" }, { text: "known only by this name" }]} />
        </div>
        {below}
      </li>
    );
  }
  const marks = scene.marksOf(row);
  const ownAlarms = alarms(row, marks, scene.now);
  const lines = [{ text: title(row) }, ...facts(row, scene.now), ...ownAlarms.filter(({ text }) => text)];
  if (signer) lines.push({ text: `signed by ${title(signer)}` });
  return (
    <li class={`${isVerified(tree) ? "" : "unverified"} ${marks.onSignature.length > 0 ? "outage" : ""}`}>
      <Rules findings={marks.onSignature} />
      <button
        type="button"
        class={`box ${isSigner(tree) ? "signer" : ""} is-${worst(ownAlarms)}`}
        aria-pressed={row === scene.chosen}
        onClick={() => scene.onChoose(row)}
      >
        <Lines lines={lines} />
      </button>
      {marks.onConsumers.length > 0 && <Consumers findings={marks.onConsumers} goesOn={children.length > 0} />}
      {below}
    </li>
  );
}

function Consumers({ findings, goesOn }: { findings: Reported[]; goesOn: boolean }): JSX.Element {
  const objects = [...new Set(findings.map(reference))];
  const more = objects.length - MOST_CONSUMERS;
  return (
    <ul class={goesOn ? "signed goes-on" : "signed"}>
      {objects.slice(0, MOST_CONSUMERS).map((object, at) => (
        <li key={object} class="outage">
          <Rules findings={findings.filter((finding) => reference(finding) === object)} />
          <div class="box consumer">
            {printable(object)}
            {more > 0 && at === MOST_CONSUMERS - 1 && `, and ${number(more)} more`}
          </div>
        </li>
      ))}
    </ul>
  );
}

function Rules({ findings }: { findings: Reported[] }): JSX.Element | null {
  const labels = new Set(findings.map(({ rule, date }) => (date ? `${rule} ${date}` : rule)));
  return labels.size === 0 ? null : <span class="edge">{[...labels].join(", ")}</span>;
}

function Lines({ lines }: { lines: Line[] }): JSX.Element {
  return (
    <>
      {lines.map(({ text, tone }, at) => (
        <span key={at} class={tone}>
          {printable(text)}
        </span>
      ))}
    </>
  );
}
