import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";
import { call, pathOf, records, run, soon, usePolled } from "./api";
import { counted, duration, progress, size } from "./format";
import { field, figure, Grid } from "./grid";
import type { Request } from "./history";
import { Bar, Button, Dialog } from "./parts";
import { linkTo } from "./place";

interface Wait {
  session_id: string;
  request_id: string;
  object_name: string | null;
  state: "Granted" | "Queued";
  login_name: string | null;
  resource_class: string | null;
}

const question = `SELECT * FROM sys.sixty_running_requests ORDER BY submit_time;
  SELECT w.session_id, w.request_id, w.object_name, w.state, login_name, resource_class FROM sys.dm_pdw_waits w
  LEFT JOIN sys.dm_pdw_exec_sessions s ON s.session_id = w.session_id
  LEFT JOIN sys.dm_pdw_resource_waits r ON r.wait_id = w.wait_id AND r.session_id = w.session_id`;

function waitOf({ session_id }: Request, waits: Wait[], running: Request[]): string | undefined {
  const wanted = waits.find((each) => each.session_id === session_id && each.state === "Queued");
  if (!wanted) return undefined;
  const others = waits.filter((each) => each.session_id !== session_id && each.object_name === wanted.object_name);
  const holders = new Map(others.filter(({ state }) => state === "Granted").map((each) => [each.session_id, each]));
  if (!wanted.object_name) {
    return `Waits for a turn in ${wanted.resource_class}${holders.size > 0 ? `, while ${counted(holders.size, "request")} ${holders.size > 1 ? "use" : "uses"} the memory` : ""}.`;
  }
  const named = [...holders.values()].slice(0, 3).map((each) => {
    const isIdle = !running.some((request) => request.session_id === each.session_id);
    return isIdle
      ? `${each.session_id} (${each.login_name}), which is idle in an open transaction`
      : `${each.request_id} (${each.login_name})`;
  });
  return `Waits for a lock on ${wanted.object_name}${named.length > 0 ? `, held by ${named.join(" and ")}` : ""}.`;
}

function progressOf({ bytes_loaded, percent_sent, running_ms, steps_done, steps }: Request): ComponentChildren {
  if (bytes_loaded === null) return steps > 0 && `${steps_done} of ${counted(steps, "step")}`;
  if (percent_sent === null) return `${size(bytes_loaded)} read`;
  return (
    <>
      <Bar part={percent_sent / 100} />
      {progress(percent_sent / 100, running_ms ?? 0)}
    </>
  );
}

export function Running({ database }: { database: string }): JSX.Element {
  const polled = usePolled("", 1000, async () => {
    const results = await run("watch", "", question, soon());
    const running = records<Request>(results[0]);
    return running.map((each) => ({ ...each, wait: waitOf(each, records<Wait>(results[1]), running) }));
  });
  const [doomed, setDoomed] = useState<Request>();
  const [asked, setAsked] = useState<string[]>([]);
  const [refusal, setRefusal] = useState("");
  const cancel = ({ request_id: id }: Request): void => {
    setDoomed(undefined);
    setRefusal("");
    setAsked((old) => [...old, id]);
    call(pathOf("/api/cancel", { request: id }), { method: "POST" }).catch(({ message }: Error) => {
      setRefusal(`The Cancel of ${id} failed. ${message}`);
      setAsked((old) => old.filter((each) => each !== id));
    });
  };
  return (
    <>
      <Grid<Request & { wait?: string }>
        label="Running requests"
        polled={polled}
        empty="Nothing is running."
        keyOf={(each) => each.request_id}
        columns={[
          {
            title: "Request",
            show: (each) => (
              <a href={linkTo({ tab: "queries", database, request: each.request_id })}>{each.request_id}</a>
            ),
          },
          field("Login", (each) => each.login_name),
          {
            title: "State",
            show: (each) =>
              asked.includes(each.request_id) ? (
                <span class="tag Suspended">Cancelling…</span>
              ) : (
                <span class={`tag ${each.status}`}>{each.status}</span>
              ),
          },
          { title: "Progress", show: (each) => each.wait ?? progressOf(each), style: "name" },
          figure("Time", (each) => each.elapsed_ms, duration),
          { title: "Command", show: (each) => each.command, style: "code" },
          {
            title: "",
            show: (each) => (
              <Button disabled={asked.includes(each.request_id)} onClick={() => setDoomed(each)}>
                Cancel
              </Button>
            ),
          },
        ]}
      />
      {refusal && (
        <p role="alert" class="problem">
          {refusal}
        </p>
      )}
      {doomed && (
        <Dialog title={`Cancel ${doomed.request_id}?`} onClose={() => setDoomed(undefined)}>
          <p>It was started by {doomed.login_name}. What it has not yet committed will be lost.</p>
          <p class="actions">
            <Button onClick={() => setDoomed(undefined)}>Let it run</Button>
            <Button isPrimary onClick={() => cancel(doomed)}>
              Cancel it
            </Button>
          </p>
          <pre>{doomed.command}</pre>
        </Dialog>
      )}
    </>
  );
}
