import { records } from './api.js';
import { el } from './dom.js';
import * as format from './format.js';
import { setRange } from './state.js';
import uPlot from './uplot.js';

const COLOURS = ['blue', 'red', 'green', 'amber', 'violet'];
const MAX_CATEGORIES = 30;

/** A canvas cannot use the style sheet's variables, so they are resolved through an element. */
function colour(name, opacity = 1) {
  const probe = document.body.appendChild(el('span'));
  probe.style.color = `var(--${name})`;
  const [red, green, blue] = getComputedStyle(probe).color.match(/[\d.]+/g);
  probe.remove();
  return `rgba(${red}, ${green}, ${blue}, ${opacity})`;
}

/**
 * Charts a report that has one row for each time window, or returns null if it has no values.
 * Each series names a column, and may have a colour, a label and a kind: area (the default), bars or line.
 */
export function windowChart(result, range, series) {
  const byStart = new Map(records(result).map(row => [format.seconds(row.window_start), row]));
  if (![...byStart.values()].some(row => series.some(({ column }) => row[column] !== null))) return null;
  const starts = [];
  for (let start = Math.floor(range.from / range.window) * range.window; start < range.to; start += range.window) starts.push(start);
  const values = series.map(({ column, kind }) => starts.map(start => byStart.get(start)?.[column] ?? (kind === 'line' ? null : 0)));
  return timeChart([starts, ...values], series, [starts[0] - range.window / 2, starts.at(-1) + range.window / 2]);
}

/** A chart over time. Dragging across the chart sets the time range. */
export function timeChart(data, series, span) {
  const select = plot => {
    if (plot.select.width > 4) {
      const at = pixels => plot.posToVal(pixels, 'x');
      setRange({ from: format.iso(Math.floor(at(plot.select.left))), to: format.iso(Math.ceil(at(plot.select.left + plot.select.width))) });
    }
  };
  const tick = (step, value) => format.time(format.iso(value)).slice(...(step < 60 ? [11] : step < 86400 ? [value % 86400 ? 11 : 5, value % 86400 ? 16 : 10] : [0, 10]));
  return draw(data, series, {
    scale: { time: true, range: span },
    axis: { space: 90, values: (plot, splits, axis, space, step) => splits.map(value => tick(step, value)) },
    legend: { label: 'Time', value: (plot, value) => (value === null ? '–' : format.time(format.iso(value))) },
    select,
  });
}

export function categoryChart(allNames, values, column) {
  const names = allNames.slice(0, MAX_CATEGORIES).map(format.text);
  const shortened = name => (name.length > 16 ? `${name.slice(0, 15)}…` : name);
  return draw([names.map((name, index) => index), values.slice(0, MAX_CATEGORIES)], [{ column, label: column, kind: 'bars' }], {
    scale: { time: false, range: [-0.6, names.length - 0.4] },
    axis: { space: 24 + 6 * Math.max(...names.map(name => shortened(name).length)), incrs: [1, 2, 3, 5, 10, 15], values: (plot, splits) => splits.map(index => shortened(names[index] ?? '')) },
    legend: { label: 'Row', value: (plot, index) => names[index] ?? '–' },
  });
}

function draw(data, series, x) {
  const unit = series[0].column;
  const isWhole = data.slice(1).flat().every(value => value === null || Number.isInteger(value));
  const axis = { stroke: colour('muted'), font: `11px ${getComputedStyle(document.body).fontFamily}`, ticks: { show: false }, grid: { stroke: colour('line'), width: 1 } };
  const holder = el('div.chart', { role: 'img', 'aria-label': `Chart of ${series.map(one => one.label ?? format.label(one.column)).join(', ')}` });
  const options = {
    height: 200,
    padding: [10, 16, 0, 0],
    tzDate: seconds => uPlot.tzDate(new Date(seconds * 1000), 'Etc/UTC'),
    scales: { x: x.scale, y: { range: (plot, least, most) => [Math.min(0, least), most > 0 ? most * 1.08 : 1] } },
    axes: [
      { ...axis, grid: { show: false }, size: 28, ...x.axis },
      { ...axis, size: unit.endsWith('second') ? 80 : 60, values: (plot, splits) => splits.map(value => (isWhole && value % 1 ? '' : format.number(unit, value))) },
    ],
    cursor: { y: false, drag: { x: Boolean(x.select), y: false, setScale: false } },
    hooks: { setSelect: x.select ? [x.select] : [] },
    series: [x.legend, ...series.map(styleOf)],
  };
  let plot;
  const observer = new ResizeObserver(() => {
    if (!holder.isConnected) {
      plot?.destroy();
      observer.disconnect();
    } else if (plot) {
      plot.setSize({ width: holder.clientWidth, height: options.height });
    } else {
      plot = new uPlot({ ...options, width: holder.clientWidth }, data, holder);
    }
  });
  observer.observe(holder);
  return holder;
}

function styleOf({ column, label, kind = 'area', colour: chosen }, index) {
  const name = chosen ?? COLOURS[index % COLOURS.length];
  return {
    label: format.text(label ?? format.label(column)),
    value: (plot, value) => (value === null ? '–' : format.number(column, value)),
    stroke: colour(name),
    width: kind === 'bars' ? 0 : 1.5,
    fill: kind === 'line' ? undefined : colour(name, kind === 'bars' ? 0.85 : 0.14),
    paths: kind === 'bars' ? uPlot.paths.bars({ size: [0.75, 48] }) : undefined,
    spanGaps: true,
    points: { show: kind === 'line', size: 4, fill: colour(name) },
  };
}
