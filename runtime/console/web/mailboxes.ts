import { useRef } from "preact/hooks";
import { call, type Polled, usePolled } from "./api";

export interface Mailbox {
  role: string;
  id: number;
  depth: number;
  queued_bytes: number;
  limit_bytes: number;
  bytes_per_second: number;
}
export interface Reading {
  status: { state: string; nodes: { name: string; distributions: number[]; problem: string; id: number }[] };
  metrics: { actors: Mailbox[]; processes: { node: number; resident_bytes: number }[] };
  time: number;
  /** Those of the distributions, by their numbers. */
  mailboxes: Map<number, Mailbox>;
}

export const readingsKept = 120;

/** Oldest first. */
export function useReadings(): Polled<Reading[]> {
  const kept = useRef<Reading[]>([]);
  return usePolled("", 1000, async () => {
    const reading = await call<Reading>("/api/live");
    const shown = reading.metrics.actors.filter(({ role, id }) => role === "distribution" && id > 0);
    const mailboxes = new Map(shown.map((each) => [each.id, each]));
    kept.current = [...kept.current.slice(1 - readingsKept), { ...reading, mailboxes, time: Date.now() / 1000 }];
    return kept.current;
  });
}

export const fullness = (box?: Mailbox): number =>
  box?.limit_bytes ? Math.min(box.queued_bytes / box.limit_bytes, 1) : 0;

/** From yellow to red as it fills, and clear when it is empty. */
export function heat(box?: Mailbox): string {
  const share = Math.sqrt(fullness(box));
  return box?.depth ? `hsl(${48 - 48 * share} 92% 52% / ${0.3 + 0.7 * share})` : "transparent";
}

/** Those that are filling while most are not. */
export function hotAmong(boxes: Mailbox[]): Mailbox[] {
  const median = boxes.map(fullness).sort((a, b) => a - b)[boxes.length >> 1] ?? 0;
  return boxes.filter((box) => fullness(box) > 0.25 + 2 * median);
}
