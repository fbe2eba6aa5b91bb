import { useEffect, useRef, useState } from "preact/hooks";
import { call, type Polled, soon, usePolled } from "./api";
import { noteLogin } from "./login";
import type { Finding } from "./parts";

export interface Mailbox {
  role: string;
  id: number;
  depth: number;
  queued_bytes: number;
  limit_bytes: number;
  bytes_per_second: number;
}
export interface Reading {
  login: string;
  /** The machine of a control node that is standing by, or empty. */
  standby: string;
  findings: Finding[];
  status: {
    state: string;
    warning: string | null;
    nodes: { name: string; distributions: number[]; problem: string; id: number }[];
  };
  metrics: { actors: Mailbox[]; silent_nodes: string[]; processes: { node: number; resident_bytes: number }[] };
  /** In seconds. */
  time: number;
  /** Those of the distributions, by their numbers. */
  mailboxes: Map<number, Mailbox>;
}

export const secondsKept = 120;
/** Readings come every second, or every two while a node is silent. */
export const longestPause = 3.5;

/** Oldest first. */
export function useReadings(): Polled<Reading[]> {
  const kept = useRef<Reading[]>([]);
  return usePolled("", 1000, async () => {
    const reading = await call<Reading>("/api/live", { signal: soon() });
    noteLogin(reading.login);
    const shown = reading.metrics.actors.filter(({ role, id }) => role === "distribution" && id > 0);
    const mailboxes = new Map(shown.map((each) => [each.id, each]));
    const time = Date.now() / 1000;
    kept.current = [...kept.current.filter((each) => time - each.time < secondsKept), { ...reading, mailboxes, time }];
    return kept.current;
  });
}

/** The seconds since that reading, if a newer one is overdue. */
export function useOverdue(latest?: Reading): number | undefined {
  const [age, setAge] = useState<number>();
  useEffect(() => {
    setAge(undefined);
    // No reading is asked for while the page is out of sight.
    let seenFrom = 0;
    const timer = setInterval(() => {
      const now = Date.now() / 1000;
      if (document.hidden) seenFrom = now;
      if (latest && now - Math.max(latest.time, seenFrom) > longestPause) setAge(Math.round(now - latest.time));
    }, 500);
    return () => clearInterval(timer);
  }, [latest]);
  return age;
}

/** From yellow to red as it fills, and clear when it is empty. */
export function heat(box?: Mailbox): string {
  const share = Math.sqrt(box?.limit_bytes ? Math.min(box.queued_bytes / box.limit_bytes, 1) : 0);
  return box?.depth ? `hsl(${48 - 48 * share} 92% 52% / ${0.3 + 0.7 * share})` : "transparent";
}
