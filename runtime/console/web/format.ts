import type { Cell, Result } from "./api";

export const count = (number: number | null): string => number?.toLocaleString("en-US") ?? "";

export function size(bytes: number | null): string {
  if (bytes === null) return "";
  const power = Math.min(Math.floor(Math.log2(Math.max(bytes, 1)) / 10), 4);
  return `${(bytes / 1024 ** power).toFixed(power ? 1 : 0)} ${["B", "KiB", "MiB", "GiB", "TiB"][power]}`;
}

export function duration(milliseconds: number | null): string {
  if (milliseconds === null) return "";
  return milliseconds < 1000 ? `${milliseconds} ms` : `${(milliseconds / 1000).toFixed(1)} s`;
}

/** The warehouse's times are UTC. */
export const dateOf = (time: string): Date => new Date(`${time.replace(" ", "T")}Z`);

/** A spreadsheet would run text that starts like a formula, unless an apostrophe goes first. */
function field(cell: Cell, isNumber: boolean): string {
  if (cell === null || isNumber) return `${cell ?? ""}`;
  return `"${/^\s*[=+\-@＝＋－＠]|^[\t\r\n]/.test(`${cell}`) ? "'" : ""}${`${cell}`.replaceAll('"', '""')}"`;
}

export const isNumeric = (type: string): boolean => /int$|^bit|^decimal|^numeric|money|^float|^real/.test(type);

export function asCsv({ columns, rows }: Result): string {
  const lines = rows.map((row) => columns.map(({ type }, i) => field(row[i] ?? null, isNumeric(type))));
  return `\ufeff${[columns.map(({ name }) => field(name, false)), ...lines].join("\r\n")}\r\n`;
}
