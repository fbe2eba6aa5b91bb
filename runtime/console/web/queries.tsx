import type { JSX } from "preact";
import { literal, select, usePolled } from "./api";
import { Editor } from "./editor";
import { count, dateOf, duration, size } from "./format";
import { Listing, Panel, Pending } from "./parts";
import { type Operator, Plan, type Step } from "./plan";
import type { Runner } from "./runner";

export interface Request {
  request_id: string;
  login_name: string;
  status: string;
  submit_time: string;
  elapsed_ms: number;
  label: string | null;
  command: string;
  row_count: number | null;
  steps: number;
  steps_done: number;
  bytes_moved: number;
  bytes_loaded: number | null;
  segments_read: number;
  segments_skipped: number;
  error_message: string | null;
}

function Details({ id }: { id: string }): JSX.Element {
  const its = `WHERE request_id = ${literal(id)}`;
  const polled = usePolled(id, 2000, () =>
    Promise.all([
      select<Request>("", `SELECT * FROM sys.sixty_requests ${its}`),
      select<Step>("", `SELECT * FROM sys.sixty_request_steps ${its} ORDER BY step_index`),
      select<Operator>("", `SELECT * FROM sys.sixty_request_operators ${its} ORDER BY step_index, operator_index`),
    ]),
  );
  if (!polled.value) return <Pending polled={polled} />;
  const [[request], steps, operators] = polled.value;
  if (!request) return <p class="quiet">The history has no {id}.</p>;
  return (
    <Panel
      title={`Plan of ${id}`}
      aside={`${count(request.segments_read)} segments read, ${count(request.segments_skipped)} skipped`}
    >
      <pre>{request.command}</pre>
      {request.error_message && <pre class="problem">{request.error_message}</pre>}
      {steps.length > 0 ? (
        <Plan key={id} steps={steps} operators={operators} />
      ) : (
        <p class="quiet">It has no steps on the nodes.</p>
      )}
    </Panel>
  );
}

export function Queries(props: { database: string; runner: Runner; chosen?: string }): JSX.Element {
  const { database, runner, chosen } = props;
  const history = usePolled("", 2000, () =>
    select<Request>("", "SELECT TOP 100 * FROM sys.sixty_requests ORDER BY submit_time DESC"),
  );
  return (
    <>
      <Editor database={database} runner={runner} />
      {chosen && <Details id={chosen} />}
      <Panel title="History" aside="The latest hundred. Choose one to see its plan.">
        <Listing<Request>
          polled={history}
          keyOf={(each) => each.request_id}
          empty="Nothing has run yet."
          isChosen={(each) => each.request_id === chosen}
          columns={[
            ["Request", (each) => <a href={`#queries/${each.request_id}`}>{each.request_id}</a>],
            ["Started", (each) => dateOf(each.submit_time).toLocaleString()],
            ["State", (each) => <span class={`tag ${each.status}`}>{each.status}</span>],
            ["Time", (each) => duration(each.elapsed_ms), "number"],
            ["Rows", (each) => count(each.row_count), "number"],
            ["Moved", (each) => size(each.bytes_moved || null), "number"],
            ["Label", (each) => each.label],
            ["Command", (each) => each.command, "code"],
          ]}
        />
      </Panel>
    </>
  );
}
