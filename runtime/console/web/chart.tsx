import type { JSX } from "preact";
import { useEffect, useRef } from "preact/hooks";
import uPlot from "uplot";
import "uplot/dist/uPlot.min.css";

const colours = ["#3b82f6", "#e8590c", "#2f9e44", "#ae3ec9"];
const axis = { stroke: "#868e96", grid: { stroke: "#868e9622" }, ticks: { show: false } };
const height = 190;
export const mostSeries = colours.length;

interface Props {
  /** In seconds, for lines over time. Otherwise there are bars, for the labels. */
  times?: number[];
  labels?: { title: string; texts: string[] };
  /** A null leaves a gap. */
  series: [name: string, values: (number | null)[]][];
  show: (value: number) => string;
}

/** Two minutes at least. */
function timeSpan({ data: [times] }: uPlot): uPlot.Range.MinMax {
  const last = times[times.length - 1] ?? 0;
  return [Math.min(times[0] ?? 0, last - 120), last];
}

/** Each series has its own part of a label's room. */
function barsAt(place: number, count: number): uPlot.Series.PathBuilder | undefined {
  const width = 0.8 / count;
  return uPlot.paths.bars?.({
    disp: {
      x0: { unit: 1, values: (plot) => Array.from(plot.data[0], (x) => x - 0.4 + place * width) },
      size: { unit: 1, values: () => [width] },
    },
  });
}

function optionsFor(latest: { current: Props }): Omit<uPlot.Options, "width" | "height"> {
  const { times, labels, series, show } = latest.current;
  const labelAt = (x: number | null): string => (x === null ? "--" : (latest.current.labels?.texts[x] ?? ""));
  const value = (_: uPlot, number: number | null): string => (number === null ? "--" : show(number));
  const drawn = series.map(
    ([label], i): uPlot.Series =>
      times
        ? {
            label,
            value,
            stroke: colours[i],
            fill: `${colours[i]}18`,
            width: 2,
            paths: uPlot.paths.stepped?.({ align: 1 }),
          }
        : {
            label,
            value,
            stroke: colours[i],
            fill: colours[i],
            width: 0,
            paths: barsAt(i, series.length),
            points: { show: false },
          },
  );
  const labelled: uPlot.Axis = {
    ...axis,
    space: 64,
    incrs: [1, 2, 5, 10, 20, 50, 100, 200],
    values: (_, marks) => marks.map((x) => labelAt(x).slice(0, 10)),
  };
  return {
    scales: {
      x: times ? { range: timeSpan } : { time: false, range: ({ data }) => [-0.5, data[0].length - 0.5] },
      y: { range: (_, least, most) => [Math.min(least * 1.05, 0), most * 1.05 > 0 ? most * 1.05 : 1] },
    },
    axes: [times ? axis : labelled, { ...axis, size: 76, values: (_, marks) => marks.map(show) }],
    series: [times ? {} : { label: labels?.title, value: (_, x) => labelAt(x) }, ...drawn],
  };
}

/** Its series are those that it was first given. */
export function Chart(props: Props): JSX.Element {
  const holder = useRef<HTMLDivElement>(null);
  const plot = useRef<uPlot | null>(null);
  const latest = useRef(props);
  latest.current = props;
  useEffect(() => {
    const element = holder.current as HTMLDivElement;
    const made = new uPlot(
      { width: element.clientWidth, height, ...optionsFor(latest) },
      [[], ...props.series.map(() => [])],
      element,
    );
    const resized = new ResizeObserver(() => made.setSize({ width: element.clientWidth, height }));
    resized.observe(element);
    plot.current = made;
    return () => {
      resized.disconnect();
      made.destroy();
    };
  }, []);
  useEffect(() =>
    plot.current?.setData([
      props.times ?? props.labels?.texts.map((_, i) => i) ?? [],
      ...props.series.map(([, values]) => values),
    ]),
  );
  const gaps = props.series[0]?.[1].filter((value) => value === null).length;
  return (
    <div
      class="chart"
      role="img"
      aria-label={`Chart of ${props.series.map(([name]) => name).join(" and ")}${gaps ? ", with a gap" : ""}`}
      ref={holder}
    />
  );
}
