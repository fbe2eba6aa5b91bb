import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { literal, select, usePolled } from "./api";
import { count, counted, dateOf, duration, size } from "./format";
import { type Column, field, figure, Grid, type Order } from "./grid";
import { Button, Panel, Search } from "./parts";
import { linkTo, type Place } from "./place";

export interface Request {
  request_id: string;
  session_id: string;
  login_name: string;
  status: string;
  submit_time: string;
  elapsed_ms: number;
  running_ms: number | null;
  label: string | null;
  command: string;
  row_count: number | null;
  steps: number;
  steps_done: number;
  bytes_moved: number;
  bytes_loaded: number | null;
  percent_sent: number | null;
  segments_read: number;
  segments_skipped: number;
  error_message: string | null;
}

/** A request, or the slowest of those that have one entry in the Query Store. */
type Entry = Request & { runs: number; total_ms: number; found: number };
type Sorted = [sql: string, column: Column<Entry>];

const pageSize = 50;

function columnsFor(place: Place, isGrouped: boolean): Sorted[] {
  const link = ({ request_id }: Entry): JSX.Element => (
    <a href={linkTo({ ...place, request: request_id })}>{request_id}</a>
  );
  const repeats: Sorted[] = [
    ["runs", figure("Runs", (each) => each.runs, count)],
    ["total_ms", figure("Total time", (each) => each.total_ms, duration)],
  ];
  return [
    ["", { title: isGrouped ? "Slowest" : "Request", show: link }],
    [
      "submit_time",
      { ...field("Started", (each) => each.submit_time), show: (each) => dateOf(each.submit_time).toLocaleString() },
    ],
    ["login_name", field("Login", (each) => each.login_name)],
    [
      "status",
      {
        ...field("State", (each) => each.status),
        show: (each) => <span class={`tag ${each.status}`}>{each.status}</span>,
      },
    ],
    ...(isGrouped ? repeats : []),
    ["elapsed_ms", figure("Time", (each) => each.elapsed_ms, duration)],
    ["row_count", figure("Rows", (each) => each.row_count, count)],
    ["bytes_moved", figure("Moved", (each) => each.bytes_moved || null, size)],
    ["label", field("Label", (each) => each.label)],
    ["command", field("Command", (each) => each.command, "code")],
  ];
}

function questionFor(wanted: string, isGrouped: boolean, order: string, page: number): string {
  const holds = ["command", "label", "login_name", "request_id", "status"].map(
    (each) => `CHARINDEX(${literal(wanted.toLowerCase())}, LOWER(${each})) > 0`,
  );
  const its = "OVER (PARTITION BY query_id";
  const repeats = `, COUNT(*) ${its}) AS runs, SUM(elapsed_ms) ${its}) AS total_ms, ROW_NUMBER() ${its} ORDER BY elapsed_ms DESC, submit_time DESC) AS place`;
  return `SELECT *, COUNT(*) OVER () AS found FROM (
    SELECT request_id, submit_time, login_name, status, elapsed_ms, row_count, bytes_moved, label, LEFT(command, 300) AS command ${isGrouped ? repeats : ""}
    FROM sys.sixty_requests ${wanted ? `WHERE ${holds.join(" OR ")}` : ""}) requests ${isGrouped ? "WHERE place = 1" : ""}
    ORDER BY ${order}, LEN(request_id) DESC, request_id DESC OFFSET ${page * pageSize} ROWS FETCH NEXT ${pageSize} ROWS ONLY`;
}

const latestFirst: Order = { column: 1, isDescending: true };
const longestInAllFirst: Order = { column: 5, isDescending: true };

export function History({ place, round }: { place: Place; round: unknown }): JSX.Element {
  const [view, setView] = useState({ wanted: "", isGrouped: false, order: latestFirst, page: 0 });
  const change = (part: Partial<typeof view>): void => setView({ ...view, page: 0, ...part });
  const { wanted, isGrouped, order, page } = view;
  const columns = columnsFor(place, isGrouped);
  const question = questionFor(
    wanted,
    isGrouped,
    `${columns[order.column]?.[0]} ${order.isDescending ? "DESC" : "ASC"}`,
    page,
  );
  const polled = usePolled(`${isGrouped}`, 2000, () => select<Entry>("", question), `${question} ${round}`);
  const found = polled.value?.[0]?.found ?? 0;
  const controls = (
    <span class="actions">
      <Search label="Search the history" text={wanted} onChange={(text) => change({ wanted: text })} />
      <Button
        isPressed={isGrouped}
        onClick={() => change({ isGrouped: !isGrouped, order: isGrouped ? latestFirst : longestInAllFirst })}
      >
        Group repeats
      </Button>
    </span>
  );
  return (
    <Panel title="History" aside={controls}>
      <Grid<Entry>
        key={isGrouped}
        label="Requests"
        polled={polled}
        columns={columns.map(([, column]) => column)}
        order={order}
        onSort={(next) => change({ order: next })}
        keyOf={(each) => each.request_id}
        isChosen={(each) => each.request_id === place.request}
        empty={wanted || page > 0 ? "No request matches." : "Nothing has run yet."}
      />
      {(found > 0 || page > 0) && (
        <p class="actions start">
          <Button disabled={page === 0} onClick={() => change({ page: page - 1 })}>
            Previous
          </Button>
          <Button disabled={(page + 1) * pageSize >= found} onClick={() => change({ page: page + 1 })}>
            Next
          </Button>
          {found > 0 && (
            <span class="quiet">
              {count(page * pageSize + 1)} to {count(Math.min((page + 1) * pageSize, found))} of{" "}
              {counted(found, isGrouped ? "different statement" : "request")}
            </span>
          )}
        </p>
      )}
    </Panel>
  );
}
