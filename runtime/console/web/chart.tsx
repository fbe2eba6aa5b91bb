import type { JSX } from "preact";
import { useEffect, useRef } from "preact/hooks";
import uPlot from "uplot";
import "uplot/dist/uPlot.min.css";

const colours = ["#e8590c", "#3b82f6"];
const axis = { stroke: "#868e96", grid: { stroke: "#868e9622" }, ticks: { show: false } };

/** Two minutes at least. */
function timeSpan({ data: [times] }: uPlot): uPlot.Range.MinMax {
  const last = times[times.length - 1] ?? 0;
  return [Math.min(times[0] ?? 0, last - 120), last];
}

/** `times` are in seconds. With none, the values are bars, numbered from 1. */
export function Chart(props: {
  times?: number[];
  series: Record<string, number[]>;
  show: (value: number) => string;
}): JSX.Element {
  const holder = useRef<HTMLDivElement>(null);
  const plot = useRef<uPlot | null>(null);
  const { times, series, show } = props;
  const values = Object.values(series);
  useEffect(() => {
    const element = holder.current as HTMLDivElement;
    const drawn = Object.keys(series).map((label, i): uPlot.Series => {
      const value = (_: uPlot, number: number | null): string => (number === null ? "--" : show(number));
      if (!times)
        return { label, value, fill: colours[1], paths: uPlot.paths.bars?.({ size: [0.8] }), points: { show: false } };
      return {
        label,
        value,
        stroke: colours[i],
        fill: `${colours[i]}18`,
        width: 2,
        paths: uPlot.paths.stepped?.({ align: 1 }),
      };
    });
    const made = new uPlot(
      {
        width: element.clientWidth,
        height: 170,
        scales: {
          x: times ? { range: timeSpan } : { time: false, range: (_, least, most) => [least - 0.5, most + 0.5] },
          y: { range: (_, _least, most) => [0, Math.max(most * 1.05, 4)] },
        },
        axes: [axis, { ...axis, size: 76, values: (_, marks) => marks.map(show) }],
        series: [times ? {} : { label: "Distribution" }, ...drawn],
      },
      [[], ...drawn.map(() => [])],
      element,
    );
    const resized = new ResizeObserver(() => made.setSize({ width: element.clientWidth, height: 170 }));
    resized.observe(element);
    plot.current = made;
    return () => {
      resized.disconnect();
      made.destroy();
    };
  }, []);
  useEffect(() => plot.current?.setData([times ?? (values[0] ?? []).map((_, i) => i + 1), ...values]));
  return <div class="chart" ref={holder} />;
}
