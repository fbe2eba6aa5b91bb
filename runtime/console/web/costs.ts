// Says in words what a request's time went to.

import { count, counted, duration, percent, size } from "./format";
import type { Request } from "./history";
import type { Finding } from "./parts";
import type { Operator, Step } from "./plan";

/** Fewer rows cost little, however they are moved or estimated. */
const manyRows = 10_000;

export function isFarOff({ row_count: actual, estimated_rows: estimated, operation_type }: Step): boolean {
  if (actual === null || estimated === null || !operation_type.includes("Move")) return false;
  return Math.max(actual, estimated) > 10 * Math.min(actual, estimated) + manyRows;
}

const alarm = (seen: string, cause: string, remedy: string): Finding[] => [{ is_alarm: true, seen, cause, remedy }];

function badEstimate(step: Step): Finding[] {
  if (!isFarOff(step)) return [];
  return alarm(
    `Step ${step.step_index} was estimated at ${counted(step.estimated_rows ?? 0, "row")}, and gave ${count(step.row_count)}.`,
    "The order of joins and the kind of each move were chosen by that estimate.",
    "`CREATE STATISTICS` on the columns that it filters and joins on may mend it.",
  );
}

function skewedMove({
  step_index,
  operation_type,
  keys,
  row_count,
  most_rows_to_a_node: most,
  compute_nodes,
}: Step): Finding[] {
  if (!operation_type.startsWith("Shuffle") || !row_count || !most || row_count < manyRows) return [];
  if (most / row_count < 1.5 / compute_nodes) return [];
  return alarm(
    `Step ${step_index} sent ${percent(most / row_count)} of its rows to one of ${compute_nodes} nodes.`,
    `A few values of ${keys} are very common, so the others waited for that node.`,
    "Filter those values out first, or add a column to what is joined or grouped on.",
  );
}

/** One that carries the rows of a single table as they were read, which another distribution would have had in place. */
function needlessMove(step: Step, operators: Operator[]): Finding[] {
  const isPlain = operators.every(
    ({ step_index, operator }) => step_index !== step.step_index || !/aggregate|join/i.test(operator),
  );
  const table = step.input_tables;
  if (!isPlain || step.input_steps || !table || table.includes("\n") || (step.row_count ?? 0) < manyRows) return [];
  const seen = `Step ${step.step_index} only moved ${counted(step.row_count ?? 0, "row")} of ${table} (${size(step.bytes)}).`;
  if (step.operation_type.startsWith("Shuffle")) {
    return alarm(
      seen,
      `If that table were hashed on ${step.keys}, they would be in place already.`,
      "`sixty advise` weighs that against your other queries.",
    );
  }
  if (!step.operation_type.startsWith("Broadcast")) return [];
  return alarm(
    seen,
    "If that table were replicated, every node would have them already.",
    "`sixty advise` weighs that against your other queries.",
  );
}

function spill({ step_index, spilled_bytes }: Step): Finding[] {
  if (!spilled_bytes) return [];
  return alarm(
    `Step ${step_index} spilled ${size(spilled_bytes)} to disk.`,
    "Its joins, groups or sorts did not fit its share of memory.",
    "A larger resource class, or fewer columns, would help.",
  );
}

function queued({ elapsed_ms, running_ms }: Request): Finding[] {
  const waited = elapsed_ms - (running_ms ?? elapsed_ms);
  if (waited < 500 || waited < elapsed_ms / 2) return [];
  return alarm(
    `It took ${duration(waited)} to start.`,
    "It was being planned, or was waiting for a lock or for its turn.",
    "The Live tab says what a request waits for.",
  );
}

function slowestOperator(operators: Operator[]): Finding[] {
  const total = operators.reduce((sum, each) => sum + each.worker_microseconds, 0);
  const [slowest] = operators.toSorted((a, b) => b.worker_microseconds - a.worker_microseconds);
  if (!slowest || total === 0) return [];
  const seen = `The most work went to "${slowest.operator}" in step ${slowest.step_index}.`;
  return [
    {
      is_alarm: false,
      seen,
      cause: `It took ${percent(slowest.worker_microseconds / total)} of the operators' time, and gave ${counted(slowest.row_count, "row")}.`,
      remedy: "",
    },
  ];
}

/** Those of the longest step come first. */
export function costsOf(request: Request, steps: Step[], operators: Operator[]): Finding[] {
  const ended = steps
    .filter(({ status }) => status === "Complete")
    .toSorted((a, b) => (b.elapsed_ms ?? 0) - (a.elapsed_ms ?? 0));
  const faults = ended.flatMap((step) => [
    ...spill(step),
    ...skewedMove(step),
    ...needlessMove(step, operators),
    ...badEstimate(step),
  ]);
  return [...queued(request), ...faults.slice(0, 4), ...slowestOperator(operators)];
}
