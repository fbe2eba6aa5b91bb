import type { JSX } from "preact";
import { useEffect, useRef } from "preact/hooks";
import type { Polled } from "./api";
import { Chart } from "./chart";
import { count, counted, size } from "./format";
import { heat, longestPause, type Mailbox, type Reading, secondsKept } from "./mailboxes";
import { Figure, Findings, Panel, Pending } from "./parts";
import { Running } from "./running";

const boxesOf = (reading: Reading): Mailbox[] => [...reading.mailboxes.values()];
const total = (reading: Reading, part: "depth" | "queued_bytes" | "bytes_per_second"): number =>
  boxesOf(reading).reduce((sum, box) => sum + box[part], 0);

function Topology({ reading }: { reading: Reading }): JSX.Element {
  const { silent_nodes, processes } = reading.metrics;
  const nodes = reading.status.nodes.map(({ name, distributions, problem, id }) => {
    const trouble = problem ? `Lost: it ${problem}` : silent_nodes.includes(name) && "Not answering";
    return (
      <div key={name} class={`node ${trouble ? "down" : ""} ${id === 0 ? "control" : ""}`}>
        <h3>
          {name}{" "}
          <span class={trouble ? "problem" : "quiet"}>
            {trouble || size(processes.find(({ node }) => node === id)?.resident_bytes ?? null)}
          </span>
          {id === 0 && reading.standby && <span class="tag Completed">A standby is ready on {reading.standby}</span>}
        </h3>
        <div class="mailboxes">
          {distributions.map((number) => {
            const box = reading.mailboxes.get(number);
            return (
              <span
                key={number}
                class="mailbox"
                style={{ backgroundColor: heat(box) }}
                title={`Distribution ${number}: ${counted(box?.depth ?? 0, "message")}, ${size(box?.queued_bytes ?? 0)}`}
              >
                {number}
              </span>
            );
          })}
        </div>
      </div>
    );
  });
  return <div class="nodes">{nodes}</div>;
}

/** Time for which there is no reading is grey. */
function HeatHistory({ readings, distributions }: { readings: Reading[]; distributions: number }): JSX.Element {
  const canvas = useRef<HTMLCanvasElement>(null);
  useEffect(() => {
    const pen = canvas.current?.getContext("2d") as CanvasRenderingContext2D;
    const placeOf = (time: number): number => Math.round(secondsKept - (readings.at(-1)?.time ?? 0) + time);
    pen.clearRect(0, 0, secondsKept, distributions);
    for (const [at, reading] of readings.entries()) {
      const before = readings[at - 1]?.time ?? reading.time - 1;
      const start = placeOf(reading.time - before > longestPause ? reading.time - 1 : before);
      pen.fillStyle = "#868e9666";
      pen.fillRect(placeOf(before), 0, start - placeOf(before), distributions);
      for (const box of boxesOf(reading)) {
        pen.fillStyle = heat(box);
        pen.fillRect(start, box.id - 1, placeOf(reading.time) - start, 1);
      }
    }
  });
  return (
    <div class="history">
      <div class="quiet">
        <span>1</span>
        <span>{distributions}</span>
      </div>
      <canvas ref={canvas} width={secondsKept} height={distributions} />
    </div>
  );
}

function Depth({ readings, distributions }: { readings: Reading[]; distributions: number }): JSX.Element {
  const points = readings.flatMap((reading, at): { time: number; reading?: Reading }[] => {
    const isLast = (readings[at + 1]?.time ?? 0) - reading.time > longestPause;
    return [{ time: reading.time, reading }, ...(isLast ? [{ time: reading.time + 1 }] : [])];
  });
  const series = (measure: (reading: Reading) => number): (number | null)[] =>
    points.map(({ reading }) => (reading ? measure(reading) : null));
  return (
    <Chart
      times={points.map(({ time }) => time)}
      series={[
        ["Mean", series((each) => total(each, "depth") / Math.max(distributions, 1))],
        ["Deepest mailbox", series((each) => Math.max(0, ...boxesOf(each).map(({ depth }) => depth)))],
      ]}
      show={(depth) => count(Math.round(depth * 100) / 100)}
    />
  );
}

function Mailboxes({ readings, latest }: { readings: Reading[]; latest: Reading }): JSX.Element {
  const distributions = latest.status.nodes.flatMap((node) => node.distributions).length;
  const computing = latest.status.nodes.filter(({ id }) => id > 0);
  const working = computing.filter(({ problem }) => !problem).length;
  return (
    <>
      <Panel title="Mailboxes" aside="Red is full">
        <Topology reading={latest} />
      </Panel>
      <div class="figures">
        <Figure
          name="Compute nodes"
          value={working < computing.length ? `${working} of ${computing.length}` : count(working)}
        />
        <Figure name="Into distributions" value={`${size(total(latest, "bytes_per_second"))}/s`} />
        <Figure name="Queued" value={size(total(latest, "queued_bytes"))} />
        <Figure
          name="Memory"
          value={size(latest.metrics.processes.reduce((sum, each) => sum + each.resident_bytes, 0))}
        />
      </div>
      <div class="pair">
        <Panel title="Each distribution over time" aside="The last two minutes">
          <HeatHistory readings={readings} distributions={distributions} />
        </Panel>
        <Panel title="Depth" aside="Messages waiting">
          <Depth readings={readings} distributions={distributions} />
        </Panel>
      </div>
    </>
  );
}

export function Live({ polled, database }: { polled: Polled<Reading[]>; database: string }): JSX.Element {
  const readings = polled.value;
  const latest = readings?.at(-1);
  if (!readings || !latest) return <Pending polled={polled} />;
  const seesMailboxes = latest.metrics.processes.length > 0;
  return (
    <>
      <Panel title="Now">
        <div class="findings">
          <Findings findings={latest.findings} />
          {latest.findings.length === 0 && (
            <p class="finding">
              {seesMailboxes
                ? "No mailbox is holding anything up."
                : "The mailboxes are shown to logins that have VIEW SERVER STATE."}
            </p>
          )}
        </div>
        <Running database={database} />
      </Panel>
      {seesMailboxes && <Mailboxes readings={readings} latest={latest} />}
      {latest.status.warning && <p class="warning">{latest.status.warning}</p>}
    </>
  );
}
