// The one time range that every page shares.
import { el } from './dom.js';
import { iso, seconds } from './format.js';
import { setRange } from './state.js';

const TRAFFIC_AND_LOGIN_TABLES = ['flows', 'connections', 'auth'];
const PRESETS = { all: 'All time', 900: 'Last 15 minutes', 3600: 'Last hour', 86400: 'Last 24 hours', 604800: 'Last 7 days', 2592000: 'Last 30 days' };
const WINDOWS = [1, 2, 5, 10, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 10800, 21600, 43200, 86400, 604800, 2592000, 31536000];
const MAX_WINDOWS = 120;

/** A vault with more rows than this opens on its last day instead of on all time. */
const MAX_ROWS_FOR_ALL_TIME = 20e6;

/** A preset such as "Last hour" counts back from the newest data, so it suits an old capture as well as a live vault. */
export function resolveRange(parameters, status) {
  const tables = status.tables.filter(table => TRAFFIC_AND_LOGIN_TABLES.includes(table.table) && table.rows > 0);
  const now = Date.now() / 1000;
  const first = Math.floor(Math.min(now - 60, ...tables.map(table => seconds(table.first))) / 60) * 60;
  const last = Math.floor(Math.min(now, tables.length ? Math.max(...tables.map(table => seconds(table.last))) : now) / 60) * 60 + 60;
  const isLarge = tables.reduce((rows, table) => rows + table.rows, 0) > MAX_ROWS_FOR_ALL_TIME;
  const preset = parameters.from || parameters.to ? 'custom' : Object.hasOwn(PRESETS, parameters.last) ? parameters.last : isLarge ? '86400' : 'all';
  const orElse = (text, otherwise) => (Number.isFinite(seconds(text)) ? seconds(text) : otherwise);
  const to = orElse(parameters.to, last);
  const from = orElse(parameters.from, preset > 0 ? to - preset : first);
  return {
    preset, from, to,
    window: WINDOWS.find(length => (to - from) / length <= MAX_WINDOWS) ?? WINDOWS.at(-1),
    parameters: preset === 'all' ? {} : { from: iso(from), to: iso(to) },
  };
}

export function rangePicker(range) {
  const field = (name, value) =>
    el('input', { id: `range-${name}`, 'aria-label': `${name}, in UTC`, value: iso(value).slice(0, 19).replace('T', ' '), size: 19, required: true,
      pattern: '\\d{4}-\\d\\d-\\d\\d( \\d\\d:\\d\\d(:\\d\\d)?)?', title: 'Such as 2026-01-05 09:30, in UTC', oninput: () => to.setCustomValidity('') });
  const from = field('from', range.from);
  const to = field('to', range.to);
  const apply = event => {
    event.preventDefault();
    const [start, end] = [from, to].map(input => seconds(input.value.includes(' ') ? `${input.value.replace(' ', 'T')}Z` : input.value));
    if (start < end) {
      setRange({ from: iso(start), to: iso(end) });
    } else {
      to.setCustomValidity('Give two real times, the earlier first.');
      to.reportValidity();
    }
  };
  const middle = Math.round((range.from + range.to) / 2);
  const zoomOut = () => setRange({ from: iso(Math.max(0, middle - (range.to - range.from))), to: iso(middle + (range.to - range.from)) });
  return el('form.range', { onsubmit: apply, 'aria-label': 'Time range' },
    el('select', { id: 'range-preset', 'aria-label': 'Time range', onchange: event => setRange({ last: event.target.value }) },
      range.preset === 'custom' && el('option', { selected: true, disabled: true }, 'Custom'),
      Object.entries(PRESETS).map(([value, name]) => el('option', { value, selected: value === range.preset }, name))),
    el('span.times', null, from, el('span', { 'aria-hidden': 'true' }, '–'), to, el('span.muted', null, 'UTC')),
    el('button', { id: 'range-apply' }, 'Apply'),
    range.preset !== 'all' && el('button', { id: 'range-out', type: 'button', onclick: zoomOut }, 'Zoom out'));
}
