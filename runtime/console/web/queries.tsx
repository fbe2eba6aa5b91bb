import type { JSX } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { literal, records, run, soon, usePolled } from "./api";
import { costsOf } from "./costs";
import { Editor } from "./editor";
import { counted } from "./format";
import { History, type Request } from "./history";
import { Copy, Findings, Panel, Pending } from "./parts";
import type { Place } from "./place";
import { type Operator, Plan, type Step } from "./plan";
import type { Runner } from "./runner";

function Details({ id }: { id: string }): JSX.Element {
  const its = `WHERE request_id = ${literal(id)}`;
  const question = `SELECT * FROM sys.sixty_requests ${its}; SELECT * FROM sys.sixty_request_steps ${its} ORDER BY step_index;
    SELECT * FROM sys.sixty_request_operators ${its} ORDER BY step_index, operator_index`;
  const polled = usePolled(id, 2000, () => run("watch", "", question, soon()));
  const holder = useRef<HTMLDivElement>(null);
  useEffect(() => {
    holder.current?.focus();
  }, [polled.value !== undefined]);
  if (!polled.value) return <Pending polled={polled} />;
  const [request] = records<Request>(polled.value[0]);
  const [steps, operators] = [records<Step>(polled.value[1]), records<Operator>(polled.value[2])];
  if (!request) return <p class="quiet">The history has no {id}.</p>;
  const aside = (
    <span class="actions">
      {counted(request.segments_read, "segment")} read, {request.segments_skipped} skipped{" "}
      <Copy text={request.command} />
    </span>
  );
  return (
    <div ref={holder} tabIndex={-1}>
      <Panel title={`Plan of ${id}`} aside={aside}>
        <pre>{request.command}</pre>
        {request.error_message && <pre class="problem">{request.error_message}</pre>}
        <Findings findings={costsOf(request, steps, operators)} />
        {steps.length > 0 ? (
          <Plan steps={steps} operators={operators} />
        ) : (
          <p class="quiet">It has no steps to show.</p>
        )}
      </Panel>
    </div>
  );
}

export function Queries({ place, runner }: { place: Place; runner: Runner }): JSX.Element {
  return (
    <>
      <Editor database={place.database} runner={runner} />
      {place.request && <Details key={place.request} id={place.request} />}
      <History place={place} round={runner.run?.hasEnded} />
    </>
  );
}
