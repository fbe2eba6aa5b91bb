import { useEffect, useState } from "preact/hooks";

export type Cell = string | number | null;
export interface Result {
  columns: { name: string; type: string }[];
  rows: Cell[][];
  row_count: number;
}
export interface Answer {
  results: Result[];
  messages: string[];
  is_cut: boolean;
  error: string | null;
}

export const signedIn = sessionStorage.getItem("token");
export const token = signedIn ?? new URLSearchParams(location.search).get("token");
const headers = { Authorization: `Bearer ${token}` };

export function leave(): void {
  sessionStorage.removeItem("token");
  location.replace("/");
}

export async function call<T>(path: string, options: RequestInit = {}): Promise<T> {
  const response = await fetch(path, { ...options, headers }).catch((problem: Error) => {
    throw new Error(problem.name === "AbortError" ? "Cancelled." : "The warehouse does not answer.");
  });
  if (response.status === 401 && token) leave();
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

/** What is watched stays out of the warehouse's history. */
export function run(how: "sql" | "watch", database: string, body: string, signal?: AbortSignal): Promise<Answer> {
  return call(`/api/${how}?${new URLSearchParams({ database })}`, { method: "POST", body, signal });
}

export async function select<Row>(database: string, query: string): Promise<Row[]> {
  const { results, error } = await run("watch", database, query);
  if (error) throw new Error(error);
  const { columns = [], rows = [] } = results.at(-1) ?? {};
  return rows.map((row) => Object.fromEntries(columns.map(({ name }, i) => [name, row[i]])) as Row);
}

export const literal = (text: string): string => `N'${text.replaceAll("'", "''")}'`;

export interface Polled<T> {
  value?: T;
  problem?: string;
}

/** Asks again a pause after each answer, while the page can be seen. A new key forgets the last answer. */
export function usePolled<T>(key: string, pause: number, ask: () => Promise<T>): Polled<T> {
  const [state, setState] = useState<Polled<T> & { key?: string }>({});
  useEffect(() => {
    let isWanted = true;
    const poll = async (): Promise<void> => {
      if (!isWanted) return;
      if (!document.hidden) {
        const next = await ask().then(
          (value) => ({ value }),
          (problem: Error) => ({ problem: problem.message }),
        );
        if (isWanted) setState({ ...next, key });
      }
      setTimeout(poll, pause);
    };
    poll();
    return () => {
      isWanted = false;
    };
  }, [key, pause]);
  return state.key === key ? state : {};
}
