import { useEffect, useState } from "preact/hooks";
import { endSignIn, token } from "./login";

export type Cell = string | number | null;
export interface Result {
  columns: { name: string; type: string }[];
  rows: Cell[][];
  row_count: number;
  /** All of its rows can be downloaded. */
  is_kept: boolean;
}
export interface Statement {
  line: number;
  text: string;
  commits: number;
}
export interface Outcome {
  how: "finished" | "cancelled" | "failed" | "in_doubt";
  error: string | null;
  committed: Statement[];
  earlier_committed: number;
  ended_at: Statement | null;
  batch_line: number;
  skipped_batches: boolean;
  rolled_back: boolean;
  database: string;
}
export type Output =
  { result: number } | { message: string } | { error: string } | { line: number; changed: number; times: number };
export interface Answer {
  results: Result[];
  output: Output[];
  is_cut: boolean;
  download_key: string;
  outcome: Outcome;
}

/** The request was turned down, so nothing came of it. */
export class Refusal extends Error {}

export const pathOf = (path: string, parameters: Record<string, string>): string =>
  `${path}?${new URLSearchParams(parameters)}`;
export const randomId = (): string => crypto.getRandomValues(new Uint32Array(4)).join("-");
/** For whatever the page asks by itself, since a frozen warehouse never answers. */
export const soon = (): AbortSignal => AbortSignal.timeout(10_000);

export async function request(path: string, options: RequestInit = {}): Promise<Response> {
  const response = await fetch(path, { ...options, headers: { Authorization: `Bearer ${token}` } }).catch(() => {
    throw new Error("The warehouse does not answer.");
  });
  if (response.ok) return response;
  const said = (await response.text().catch(() => "")).trim();
  const message = said || `The request failed with HTTP status ${response.status}.`;
  if (response.status === 401 && path !== "/api/sign-in") endSignIn(message);
  throw response.status < 500 ? new Refusal(message) : new Error(message);
}

export async function call<T>(path: string, options: RequestInit = {}): Promise<T> {
  return (await request(path, options)).json().catch(() => {
    throw new Error("The warehouse's answer was cut off.");
  });
}

/** In a session of its own. What is watched stays out of the warehouse's history. Throws the batch's error. */
export async function run(
  how: "sql" | "watch",
  database: string,
  body: string,
  signal?: AbortSignal,
): Promise<Result[]> {
  const { outcome, results } = await call<Answer>(pathOf(`/api/${how}`, { database }), {
    method: "POST",
    body,
    signal,
  });
  if (outcome.error) throw new Error(outcome.error.replace(/Line 1(, column \d+)?: /, ""));
  return results;
}

export function records<Row>(result?: Result): Row[] {
  const { columns = [], rows = [] } = result ?? {};
  return rows.map((row) => Object.fromEntries(columns.map(({ name }, i) => [name, row[i]])) as Row);
}

export const select = async <Row>(database: string, query: string): Promise<Row[]> =>
  records<Row>((await run("watch", database, query, soon())).at(-1));

export const literal = (text: string): string => `N'${text.replaceAll("'", "''")}'`;
export const bracketed = (name: string): string => `[${name.replaceAll("]", "]]")}]`;

/** With both, the value is the last that came before the problem. */
export interface Polled<T> {
  value?: T;
  problem?: string;
}

/**
 * Asks again a pause after each answer, while the page can be seen, and at once when `round` changes. A new key forgets
 * the last answer.
 */
export function usePolled<T>(key: string, pause: number, ask: () => Promise<T>, round?: unknown): Polled<T> {
  const [state, setState] = useState<Polled<T> & { key?: string }>({});
  useEffect(() => {
    let isWanted = true;
    let timer: number | undefined;
    const poll = async (): Promise<void> => {
      if (!document.hidden) {
        const next = await ask().then(
          (value) => ({ value, problem: undefined }),
          (problem: Error) => ({ problem: problem.message }),
        );
        if (isWanted) setState((old) => ({ ...(old.key === key && old), ...next, key }));
      }
      if (isWanted) timer = setTimeout(poll, document.hidden ? 500 : pause);
    };
    poll();
    return () => {
      isWanted = false;
      clearTimeout(timer);
    };
  }, [key, pause, round]);
  return state.key === key ? state : {};
}
