// Boxes and arrows, placed by dagre. The boxes are plain elements, so the keyboard and screen readers reach them.
import { type EdgeLabel, type GraphLabel, Graph as Layout, layout, type NodeLabel } from "@dagrejs/dagre";
import type { JSX } from "preact";
import type { Tone } from "../expiry";
import { printable } from "../words";

const WIDTH = 218;
const WIDE = 380;
const LINE_HEIGHT = 17;
const PADDING = 14;

export interface Box {
  id: string;
  /** The first is the title. */
  lines: { text: string; tone?: Tone }[];
  /** CSS classes. */
  look: string;
  /** What the arrows say, for those who cannot see them. */
  relation?: string;
  isWide?: boolean;
  isChosen?: boolean;
  onChoose?: () => void;
}

export interface Arrow {
  from: string;
  to: string;
  look: string;
}

interface Props {
  id: string;
  label: string;
  boxes: Box[];
  arrows: Arrow[];
}

function place(boxes: Box[], arrows: Arrow[]): Layout<GraphLabel, NodeLabel, EdgeLabel> {
  const graph = new Layout<GraphLabel, NodeLabel, EdgeLabel>();
  graph.setGraph({ rankdir: "LR", nodesep: 12, ranksep: 40, marginx: 12, marginy: 14 });
  for (const { id, lines, isWide } of boxes) {
    graph.setNode(id, { width: isWide ? WIDE : WIDTH, height: lines.length * LINE_HEIGHT + PADDING });
  }
  for (const { from, to } of arrows) graph.setEdge(from, to, {});
  // The boxes come in the order of their importance, which is also that of the Tab key.
  layout(graph, { disableOptimalOrderHeuristic: true });
  return graph;
}

/** A curve from the right of one box to the left of the next, with an arrowhead. */
function curve(from: NodeLabel, to: NodeLabel): string {
  const [start, end] = [(from.x ?? 0) + from.width / 2, (to.x ?? 0) - to.width / 2 - 1];
  const middle = (start + end) / 2 - 3;
  return `M${start},${from.y} C${middle},${from.y} ${middle},${to.y} ${end - 6},${to.y} h6 m-5,-4 l5,4 l-5,4`;
}

const STEPS: Record<string, number> = { ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1 };

function moveFocus(event: KeyboardEvent, from: HTMLElement): void {
  const step = STEPS[event.key];
  if (!step) return;
  event.preventDefault();
  const buttons = [...(from.parentElement?.querySelectorAll<HTMLElement>("button") ?? [])];
  buttons[buttons.indexOf(from) + step]?.focus();
}

export function Graph({ id, label, boxes, arrows }: Props): JSX.Element {
  const graph = place(boxes, arrows);
  const { width = 0, height = 0 } = graph.graph();
  return (
    <figure class="graph" id={id} aria-label={label}>
      <div style={{ width: `${width}px`, height: `${height}px` }}>
        <svg width={width} height={height} aria-hidden="true">
          {arrows.map(({ from, to, look }) => (
            <path key={`${from} ${to}`} class={look} d={curve(graph.node(from), graph.node(to))} />
          ))}
        </svg>
        {boxes.map((box) => (
          <PlacedBox key={box.id} box={box} at={graph.node(box.id)} />
        ))}
      </div>
    </figure>
  );
}

function PlacedBox({ box, at: { x = 0, y = 0, width, height } }: { box: Box; at: NodeLabel }): JSX.Element {
  const common = {
    class: `box ${box.look}`,
    style: { left: `${x - width / 2}px`, top: `${y - height / 2}px`, width: `${width}px`, height: `${height}px` },
    title: box.lines.map(({ text }) => printable(text)).join("\n"),
  };
  const content = (
    <>
      {box.lines.map(({ text, tone }) => (
        <span key={text} class={tone}>
          {printable(text)}
        </span>
      ))}
      {box.relation && <span class="unseen">{printable(box.relation)}</span>}
    </>
  );
  if (!box.onChoose) return <div {...common}>{content}</div>;
  return (
    <button
      type="button"
      {...common}
      aria-pressed={box.isChosen}
      onClick={box.onChoose}
      onKeyDown={(event) => moveFocus(event, event.currentTarget)}
    >
      {content}
    </button>
  );
}
