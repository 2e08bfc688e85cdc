// A table that sorts, filters and pages.
import type { ComponentChildren, JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import { number, printable } from "./words";

const PAGE_ROWS = 20;
const collator = new Intl.Collator("en", { numeric: true });

export interface Column<Row> {
  title: string;
  /** What the filter searches. Without `cell` it is also what is shown, and without `rank` what is sorted. */
  text: (row: Row) => string;
  rank?: (row: Row) => number;
  cell?: (row: Row) => ComponentChildren;
}

interface Props<Row> {
  id: string;
  /** What the rows are, in the plural. */
  noun: string;
  rows: Row[];
  columns: Column<Row>[];
  /** The title of the column that sorts at first. */
  sortBy: string;
}

function sorted<Row>(rows: Row[], { text, rank }: Column<Row>, direction: number): Row[] {
  const compare = (a: Row, b: Row): number => (rank ? rank(a) - rank(b) : collator.compare(text(a), text(b)));
  return [...rows].sort((a, b) => direction * compare(a, b));
}

function filtered<Row>(rows: Row[], columns: Column<Row>[], filter: string): Row[] {
  const words = filter.toLowerCase().match(/\S+/g);
  if (!words) return rows;
  return rows.filter((row) => {
    const texts = columns.map((column) => column.text(row).toLowerCase());
    return words.every((word) => texts.some((text) => text.includes(word)));
  });
}

export function Table<Row>({ id, noun, rows, columns, sortBy }: Props<Row>): JSX.Element {
  const [sort, setSort] = useState({ title: sortBy, direction: 1 });
  const [filter, setFilter] = useState("");
  const [wantedPage, setPage] = useState(0);
  const ordered = useMemo(() => {
    const column = columns.find(({ title }) => title === sort.title);
    return column ? sorted(rows, column, sort.direction) : rows;
  }, [rows, columns, sort]);
  const matching = useMemo(() => filtered(ordered, columns, filter), [ordered, columns, filter]);

  const lastPage = Math.max(0, Math.ceil(matching.length / PAGE_ROWS) - 1);
  const page = Math.min(wantedPage, lastPage);
  const first = page * PAGE_ROWS;
  const shown = matching.slice(first, first + PAGE_ROWS);
  const range = shown.length > 0 ? `${number(first + 1)}–${number(first + shown.length)} of ` : "";
  const direction = sort.direction > 0 ? "ascending" : "descending";

  function sortOn(title: string): void {
    setSort({ title, direction: title === sort.title ? -sort.direction : 1 });
    setPage(0);
  }

  return (
    <div class="table" id={id}>
      <div class="toolbar">
        <input
          type="search"
          autocomplete="off"
          placeholder={`Filter ${noun}`}
          aria-label={`Filter ${noun}`}
          value={filter}
          onInput={(event) => {
            setFilter(event.currentTarget.value);
            setPage(0);
          }}
        />
        <span class="range" aria-live="polite">
          {range}
          {number(matching.length)}
          {matching.length < rows.length && ` (${number(rows.length - matching.length)} filtered out)`}
        </span>
        {lastPage > 0 && (
          <>
            <button type="button" aria-disabled={page === 0} onClick={() => setPage(Math.max(0, page - 1))}>
              Previous
            </button>
            <button type="button" class="next" aria-disabled={page === lastPage} onClick={() => setPage(page + 1)}>
              Next
            </button>
          </>
        )}
      </div>
      <table aria-label={noun}>
        <thead>
          <tr>
            {columns.map(({ title }) => (
              <th key={title} scope="col" aria-sort={title === sort.title ? direction : undefined}>
                <button type="button" onClick={() => sortOn(title)}>
                  {title}
                </button>
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {shown.map((row) => (
            <tr key={row}>
              {columns.map(({ title, text, cell }) => (
                <td key={title} data-title={title}>
                  <div>{cell ? cell(row) : printable(text(row)) || "–"}</div>
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

/** A second, quieter line in a cell. */
export function Detail({ text }: { text: string }): JSX.Element {
  return <small class="detail">{printable(text)}</small>;
}
