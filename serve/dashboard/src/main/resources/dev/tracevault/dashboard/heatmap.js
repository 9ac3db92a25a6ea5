import { records } from './api.js';
import { el } from './dom.js';
import { iso, number, seconds, time } from './format.js';
import { linkWith } from './state.js';

const MAX_ROWS = 62;

/** The seconds in a cell and in a row: a row of minutes for each hour in a short range, and a row of hours for each day in a longer one. */
export const heatMapGrid = range => (range.to - range.from <= 12 * 3600 ? { cell: 60, row: 3600 } : { cell: 3600, row: 86400 });

/** Draws one column of a report that has one row for each time window. Each cell with a count links to its own time range. */
export function heatMap(result, column, grid) {
  const counts = new Map(records(result).filter(row => row[column] > 0).map(row => [seconds(row.window_start), row[column]]));
  if (counts.size === 0) return null;
  const peak = [...counts.values()].reduce((most, count) => Math.max(most, count));
  const rowStarts = [...new Set([...counts.keys()].map(start => start - (start % grid.row)))];
  const cellIndexes = Array.from({ length: grid.row / grid.cell }, (unused, index) => index);
  const cell = start => {
    const count = counts.get(start);
    if (!count) return el('span.cell');
    const title = `${time(iso(start))}: ${number(column, count)} ${column}`;
    const link = el('a.cell', { href: linkWith({ from: iso(start), to: iso(start + grid.cell), last: null }), title, 'aria-label': title });
    link.style.setProperty('--heat', 0.15 + (0.85 * Math.log1p(count)) / Math.log1p(peak));
    return link;
  };
  const map = el('div.heatmap', null,
    el('span'), cellIndexes.map(index => el('span.muted', null, index % (cellIndexes.length / 12) === 0 && `${grid.cell === 60 ? ':' : ''}${String(index).padStart(2, '0')}`)),
    rowStarts.slice(-MAX_ROWS).map(start => [
      el('span.muted.name', null, time(iso(start)).slice(0, grid.cell === 60 ? 16 : 10)),
      cellIndexes.map(index => cell(start + index * grid.cell))]));
  map.style.setProperty('--places', cellIndexes.length);
  return [el('div.scroll', null, map), el('footer', null,
    `The strongest colour stands for ${number(column, peak)}. Rows with none are left out${rowStarts.length > MAX_ROWS ? `, as are all but the last ${MAX_ROWS}` : ''}.`)];
}
