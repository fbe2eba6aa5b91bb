export const count = (number: number | null): string => number?.toLocaleString("en-US") ?? "";
export const roughly = (number: number | null): string =>
  number?.toLocaleString("en-US", { maximumSignificantDigits: 2 }) ?? "";
export const counted = (number: number, noun: string): string => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
export const percent = (part: number): string => `${Math.floor(100 * part)}%`;

export function size(bytes: number | null): string {
  if (bytes === null) return "";
  const power = Math.min(Math.floor(Math.log2(Math.max(bytes, 1)) / 10), 4);
  return `${(bytes / 1024 ** power).toFixed(power ? 1 : 0)} ${["B", "KiB", "MiB", "GiB", "TiB"][power]}`;
}

export function duration(milliseconds: number | null): string {
  if (milliseconds === null) return "";
  if (milliseconds < 1000)
    return `${milliseconds < 10 ? Number(milliseconds.toFixed(1)) : Math.round(milliseconds)} ms`;
  if (milliseconds < 100_000) return `${(milliseconds / 1000).toFixed(1)} s`;
  return milliseconds < 6_000_000
    ? `${Math.round(milliseconds / 60_000)} min`
    : `${(milliseconds / 3_600_000).toFixed(1)} h`;
}

/** How far some work has come, and how long the rest should take at the same pace. */
export function progress(part: number, elapsed: number): string {
  if (part >= 1) return "finishing";
  return part > 0 && elapsed > 500
    ? `${percent(part)}, about ${duration(Math.ceil((elapsed * (1 - part)) / part / 1000) * 1000).replace(".0 ", " ")} left`
    : percent(part);
}

/** The warehouse's times are UTC. */
export const dateOf = (time: string): Date => new Date(`${time.replace(" ", "T")}Z`);

export const isNumeric = (type: string): boolean => /int$|^bit|^decimal|^numeric|money|^float|^real/.test(type);
