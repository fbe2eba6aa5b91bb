import { graphlib, layout } from "@dagrejs/dagre";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { isFarOff } from "./costs";
import { count, counted, duration, size } from "./format";
import { Grid } from "./grid";
import { Bar } from "./parts";

export interface Step {
  step_index: number;
  operation_type: string;
  status: string;
  is_fused: number;
  keys: string | null;
  input_steps: string;
  input_tables: string;
  estimated_rows: number | null;
  row_count: number | null;
  bytes: number | null;
  elapsed_ms: number | null;
  slowest_node: number | null;
  command: string;
  spilled_bytes: number | null;
  most_rows_to_a_node: number | null;
  compute_nodes: number;
}
export interface Operator {
  step_index: number;
  operator_index: number;
  depth: number;
  operator: string;
  row_count: number;
  worker_microseconds: number;
}
type Point = { x: number; y: number };
type Box = { width: number; height: number; step?: Step; table?: string };

const parts = (list: string, separator: string): string[] => list.split(separator).filter(Boolean);

function arrange(steps: Step[]): InstanceType<typeof graphlib.Graph> {
  const graph = new graphlib.Graph().setGraph({ rankdir: "LR", nodesep: 14, ranksep: 36, marginx: 4, marginy: 4 });
  for (const step of steps) {
    const id = `${step.step_index}`;
    graph.setNode(id, { width: 210, height: 104, step });
    for (const table of parts(step.input_tables, "\n")) {
      graph.setNode(`${id} ${table}`, { width: 110, height: 30, table });
      graph.setEdge(`${id} ${table}`, id, {});
    }
    for (const input of parts(step.input_steps, ",")) graph.setEdge(input, id, { bytes: steps[Number(input)]?.bytes });
  }
  layout(graph);
  return graph;
}

function Figures({ step }: { step: Step }): JSX.Element {
  const [actual, estimated] = [step.row_count, step.estimated_rows];
  return (
    <>
      <b>
        {step.step_index}. {step.operation_type.replace(/(Move)?Operation$/, "").replace(/^On$/, "Write") || "Move"}
        {step.keys && ` on ${step.keys}`}
      </b>
      <span>
        {step.is_fused
          ? "Within one node"
          : actual === null
            ? step.status
            : `${counted(actual, "row")}, ${size(step.bytes)}`}
      </span>
      <span class={isFarOff(step) ? "alarm" : "quiet"}>{estimated !== null && `${count(estimated)} estimated`}</span>
      <span class="quiet">
        {duration(step.elapsed_ms)}
        {step.slowest_node !== null && `, slowest: ${step.slowest_node ? `compute${step.slowest_node}` : "control"}`}
      </span>
    </>
  );
}

function Operators({ operators }: { operators: Operator[] }): JSX.Element {
  const longest = Math.max(1, ...operators.map((each) => each.worker_microseconds));
  return (
    <Grid<Operator>
      label="Operators"
      polled={{ value: operators }}
      empty="It has no figures for operators."
      columns={[
        { title: "Operator", show: (each) => `${"\u2002".repeat(each.depth)}${each.operator}` },
        { title: "Rows", show: (each) => count(each.row_count), style: "number" },
        { title: "Time, over all workers", show: (each) => duration(each.worker_microseconds / 1000), style: "number" },
        { title: "", show: (each) => <Bar part={each.worker_microseconds / longest} /> },
      ]}
    />
  );
}

/** Rows flow from left to right. A line is thicker for more bytes, and the longest step is outlined. */
export function Plan({ steps, operators }: { steps: Step[]; operators: Operator[] }): JSX.Element {
  const [own, choose] = useState<number>();
  const graph = arrange(steps);
  const { width, height } = graph.graph() as Box;
  const longest = Math.max(...steps.map((step) => step.elapsed_ms ?? -1));
  const chosen = own ?? steps.findLastIndex((step) => (step.elapsed_ms ?? -1) === longest);
  const mostBytes = Math.max(1, ...steps.map((step) => step.bytes ?? 0));
  const lines = graph.edges().map((edge) => {
    const { points, bytes } = graph.edge(edge) as { points: Point[]; bytes?: number };
    return (
      <polyline
        key={`${edge.v} ${edge.w}`}
        points={points.map(({ x, y }) => `${x},${y}`).join(" ")}
        stroke-width={1.5 + 8 * Math.sqrt((bytes ?? 0) / mostBytes)}
      />
    );
  });
  const boxes = graph.nodes().map((id) => {
    const { x, y, step, table, ...box } = graph.node(id) as Box & Point;
    const style = {
      left: `${x - box.width / 2}px`,
      top: `${y - box.height / 2}px`,
      width: `${box.width}px`,
      height: `${box.height}px`,
    };
    if (!step)
      return (
        <div key={id} class="source" style={style} title={table}>
          {table}
        </div>
      );
    return (
      <button
        key={id}
        type="button"
        class={`step ${step.elapsed_ms === longest ? "longest" : ""}`}
        aria-pressed={step.step_index === chosen}
        style={style}
        onClick={() => choose(step.step_index)}
      >
        <Figures step={step} />
      </button>
    );
  });
  return (
    <>
      <div class="wide">
        <div class="plan" style={{ width: `${width}px`, height: `${height}px` }}>
          <svg width={width} height={height} aria-hidden="true">
            {lines}
          </svg>
          {boxes}
        </div>
      </div>
      <h3>Step {chosen}</h3>
      <pre>{steps[chosen]?.command || "Its SQL is no longer kept."}</pre>
      <Operators operators={operators.filter((each) => each.step_index === chosen)} />
    </>
  );
}
