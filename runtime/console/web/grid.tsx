import {
  createTable,
  functionalUpdate,
  getCoreRowModel,
  getSortedRowModel,
  type SortingState,
  type Table,
} from "@tanstack/table-core";
import { elementScroll, observeElementOffset, observeElementRect, Virtualizer } from "@tanstack/virtual-core";
import type { ComponentChildren, JSX, RefObject } from "preact";
import { useLayoutEffect, useMemo, useReducer, useRef, useState } from "preact/hooks";
import type { Cell, Polled } from "./api";
import { Pending } from "./parts";

export interface Column<Row> {
  title: string;
  show: (row: Row) => ComponentChildren;
  /** With it, the column can be sorted. */
  value?: (row: Row) => Cell;
  /** A name wraps, and code takes the room that is left. */
  style?: "number" | "code" | "name";
}

export interface Order {
  /** By the column's place. */
  column: number;
  isDescending: boolean;
}

interface Props<Row> {
  polled: Polled<Row[]>;
  columns: Column<Row>[];
  empty: string;
  label: string;
  isChosen?: (row: Row) => boolean;
  /** With it, the focus stays with its row when others come and go. */
  keyOf?: (row: Row) => string;
  order?: Order;
  /** With it, the rows come sorted already. */
  onSort?: (order: Order) => void;
}

const rowHeight = 31;
/** Beyond that, only the rows in sight are drawn. */
const mostDrawn = 500;
const collator = new Intl.Collator("en", { numeric: true });

/** NULL comes first. A decimal, and a bigint that is too large for a number, come as text. */
function compare(a: Cell, b: Cell, isNumber: boolean): number {
  if (a === null || b === null) return Number(b === null) - Number(a === null);
  if (!isNumber) return collator.compare(`${a}`, `${b}`);
  return Number(a) - Number(b) || (Number(a) < 0 ? -1 : 1) * collator.compare(`${a}`, `${b}`);
}

function useTable<Row>({ polled, columns, order, onSort }: Props<Row>): Table<Row> {
  const asSorting = (given?: Order): SortingState =>
    given ? [{ id: `${given.column}`, desc: given.isDescending }] : [];
  const [own, setOwn] = useState(() => asSorting(order));
  const sorting = onSort ? asSorting(order) : own;
  const table = useMemo(
    () =>
      createTable<Row>({
        data: [],
        columns: columns.map(({ value, style }, i) => ({
          id: `${i}`,
          accessorFn: value,
          sortDescFirst: style === "number",
          sortingFn: (a, b, id) => compare(a.getValue(id), b.getValue(id), style === "number"),
        })),
        state: {},
        onStateChange: () => {},
        renderFallbackValue: null,
        enableMultiSort: false,
        enableSortingRemoval: !order,
        manualSorting: onSort !== undefined,
        getCoreRowModel: getCoreRowModel(),
        getSortedRowModel: getSortedRowModel(),
      }),
    [],
  );
  table.setOptions((old) => ({
    ...old,
    data: polled.value ?? [],
    state: { ...table.initialState, sorting },
    onSortingChange: (change) => {
      const next = functionalUpdate(change, sorting);
      if (onSort && next[0]) onSort({ column: Number(next[0].id), isDescending: next[0].desc });
      else setOwn(next);
    },
  }));
  return table;
}

/** The first row to draw, and the one after the last. */
function useRowsInSight(count: number, scrolled: RefObject<HTMLDivElement | null>): [number, number] {
  const [, redraw] = useReducer<number, void>((round) => round + 1, 0);
  const options = {
    count,
    enabled: count > mostDrawn,
    overscan: 20,
    getScrollElement: () => scrolled.current,
    estimateSize: () => rowHeight,
    scrollToFn: elementScroll,
    observeElementRect,
    observeElementOffset,
    onChange: () => redraw(),
  };
  const [sight] = useState(() => new Virtualizer<HTMLDivElement, Element>(options));
  sight.setOptions(options);
  useLayoutEffect(() => sight._didMount(), []);
  useLayoutEffect(() => sight._willUpdate());
  if (count <= mostDrawn) return [0, count];
  const items = sight.getVirtualItems();
  return [items[0]?.index ?? 0, (items.at(-1)?.index ?? 30) + 1];
}

/** Its columns are those that it was first given, so another set of them needs another key. */
export function Grid<Row>(props: Props<Row>): JSX.Element {
  const { polled, columns } = props;
  const table = useTable(props);
  const scrolled = useRef<HTMLDivElement>(null);
  const { rows } = table.getRowModel();
  const [first, end] = useRowsInSight(rows.length, scrolled);
  if (!polled.value) return <Pending polled={polled} />;
  const headings = table.getAllColumns().map((column, i) => {
    const sorted = column.getIsSorted();
    return (
      <th
        key={i}
        scope="col"
        class={columns[i]?.style === "number" ? "number" : ""}
        aria-sort={sorted ? (sorted === "asc" ? "ascending" : "descending") : undefined}
      >
        {column.getCanSort() ? (
          <button type="button" onClick={() => column.toggleSorting()}>
            {columns[i]?.title}
          </button>
        ) : (
          columns[i]?.title
        )}
      </th>
    );
  });
  const gap = (count: number): ComponentChildren =>
    count > 0 && (
      <tbody aria-hidden="true">
        <tr style={{ height: `${count * rowHeight}px` }} />
      </tbody>
    );
  return (
    <>
      <div class="scrolled" ref={scrolled}>
        <table
          class={`listing ${rows.length > mostDrawn ? "long" : ""}`}
          aria-label={props.label}
          aria-rowcount={rows.length + 1}
        >
          <thead>
            <tr>{headings}</tr>
          </thead>
          {gap(first)}
          <tbody>
            {rows.slice(first, end).map(({ id, original }) => (
              <tr key={props.keyOf?.(original) ?? id} class={props.isChosen?.(original) ? "chosen" : ""}>
                {columns.map(({ title, show, style }, i) => (
                  <td key={i} class={style} data-title={title}>
                    {show(original)}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
          {gap(rows.length - end)}
        </table>
      </div>
      {rows.length === 0 && props.empty && <p class="quiet">{props.empty}</p>}
      {polled.problem && <p class="problem">{polled.problem} These rows may be out of date.</p>}
    </>
  );
}

/** A column that shows one field, and sorts by it. */
export function field<Row>(title: string, value: (row: Row) => Cell, style?: Column<Row>["style"]): Column<Row> {
  return { title, value, show: value, style };
}

export function figure<Row>(
  title: string,
  value: (row: Row) => number | null,
  show: (number: number | null) => string,
): Column<Row> {
  return { title, value, show: (row) => show(value(row)), style: "number" };
}
