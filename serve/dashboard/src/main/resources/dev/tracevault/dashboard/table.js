import { el, fill } from './dom.js';
import * as format from './format.js';
import { linked, packetsButton } from './links.js';
import { notes } from './panel.js';

const PAGE_ROWS = 50;
const TAGGED = ['event', 'outcome'];

/**
 * Draws a result as a sortable table, or returns null if it has no rows. The options are:
 * - bars: the column to draw as bars.
 * - hidden: the columns to leave out.
 * - exact: show names and values as SQL gave them, without formatting.
 * - isRanking: only the top rows were requested, so a truncated result needs no warning.
 */
export function table(result, { bars, hidden = [], exact, isRanking } = {}) {
  if (result.rows.length === 0) return null;
  const kept = new Set(result.kept_connections);
  const columns = result.columns
    .map((name, index) => ({ name, index, isNumeric: name !== 'connection_id' && result.rows.some(row => typeof row[index] === 'number') }))
    .filter(({ name }) => !hidden.includes(name) && (exact || name !== 'connection_id' || kept.size > 0));
  const peak = result.rows.reduce((most, row) => Math.max(most, row[result.columns.indexOf(bars)] ?? 0), 0);

  const content = (name, value) => {
    if (value === null) return exact && el('span.muted', null, 'NULL');
    if (name === 'connection_id') return [kept.has(String(value)) && packetsButton(value), exact && ` ${format.text(value)}`];
    if (typeof value === 'number') return exact ? String(value) : [name === bars && bar(value / peak), format.number(name, value)];
    if (typeof value === 'boolean') return exact ? String(value) : value ? 'Yes' : 'No';
    if (format.isTime(value)) return el('time', { datetime: value, title: value }, exact ? value : format.time(value));
    return !exact && TAGGED.includes(name) ? el('span.tag', { 'data-kind': value }, value) : linked(value);
  };

  const body = el('tbody');
  const footer = el('footer');
  let rows = result.rows;
  let shown = PAGE_ROWS;
  const draw = () => {
    fill(body, rows.slice(0, shown).map(row =>
      el('tr', null, columns.map(({ name, index, isNumeric }) => el(isNumeric ? 'td.number' : 'td', null, content(name, row[index]))))));
    fill(footer,
      shown < rows.length && [el('button', { onclick: () => { shown *= 4; draw(); } }, 'Show more'), `${shown} of ${format.number('', rows.length)} rows.`],
      result.truncated && (isRanking
        ? el('span', null, `The first ${rows.length}. There are more.`)
        : el('span.warning', null, 'There are more rows than were sent. Narrow the time range or the query.')),
      notes(result));
  };
  const sortBy = (header, index) => {
    const sign = header.ariaSort === 'descending' ? 1 : -1;
    headers.forEach(other => other.removeAttribute('aria-sort'));
    header.ariaSort = sign > 0 ? 'ascending' : 'descending';
    rows = [...result.rows].sort((one, two) => sign * compare(one[index], two[index]));
    draw();
  };
  const headers = columns.map(({ name, index, isNumeric }) => {
    const title = exact ? format.text(name) : name === 'connection_id' ? 'Evidence' : format.label(name);
    const header = el(isNumeric ? 'th.number' : 'th', { scope: 'col' }, el('button', { onclick: () => sortBy(header, index) }, title));
    return header;
  });
  draw();
  return [el('div.scroll', { tabindex: 0 }, el('table', null, el('thead', null, el('tr', null, headers)), body)), footer];
}

function bar(share) {
  const element = el('span.bar');
  element.style.setProperty('--share', share || 0);
  return element;
}

function compare(one, two) {
  if (one === null || two === null) return (two === null) - (one === null);
  return typeof one === 'number' ? one - two : String(one).localeCompare(String(two), 'en', { numeric: true });
}
