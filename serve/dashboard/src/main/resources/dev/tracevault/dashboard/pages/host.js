import { records } from '../api.js';
import { windowChart } from '../chart.js';
import { el } from '../dom.js';
import { findingList } from '../finding.js';
import { duration, iso, seconds } from '../format.js';
import { addressIn } from '../links.js';
import { choice, panel } from '../panel.js';
import { linkTo } from '../state.js';
import { table } from '../table.js';

const SHOWN_FINDINGS = 10;

function search(address) {
  const input = el('input', { id: 'address', value: address, placeholder: '192.0.2.1 or 2001:db8::1', required: true, spellcheck: 'false' });
  const show = event => {
    event.preventDefault();
    location.hash = linkTo('host', { address: input.value.trim() });
  };
  return el('form.search.wide', { onsubmit: show, role: 'search' }, el('label', { for: 'address' }, 'Address'), input, el('button', null, 'Show'));
}

function activity(events, range) {
  const windows = new Map();
  for (const { ts, event } of records(events)) {
    const start = iso(Math.floor(Math.max(seconds(ts), range.from) / range.window) * range.window);
    const row = windows.get(start) ?? [start, 0, 0];
    row[1] += 1;
    row[2] += event === 'login';
    windows.set(start, row);
  }
  return windowChart({ columns: ['window_start', 'events', 'logins'], rows: [...windows.values()] }, range,
    [{ column: 'events', kind: 'bars' }, { column: 'logins', kind: 'bars', colour: 'amber' }]);
}

export default {
  title: 'Timeline',
  draw(view) {
    const { address } = view.parameters;
    if (!address) {
      return [search(), view.tablePanel({ title: 'The busiest addresses', wide: true, bars: 'bytes' }, 'top', { by: 'host', limit: 15 })];
    }
    const events = () => view.report('host', { address, order: 'newest' });
    const kind = choice('show', ['all', 'packets', 'flow', 'http', 'dns', 'tls', 'login']);
    return [
      search(address),
      panel({ title: 'Activity', hint: `By ${duration(view.range.window)}. Drag to zoom.` }, async () => {
        const all = await events();
        return all.rows.length > 0 && [activity(all, view.range), all.truncated && el('footer.warning', null, 'Only the newest events were sent.')];
      }),
      panel({ title: 'Findings', emptyText: 'No finding names this address.' }, async () => {
        const only = ({ subject, target }) => [subject, target].some(text => addressIn(text) === address);
        const list = findingList(await view.get('findings'), { only, limit: SHOWN_FINDINGS, brief: true });
        return list && el('div.scroll.short', null, list);
      }),
      panel({ title: 'Events', hint: 'Newest first', wide: true, controls: kind.control }, async () => {
        const all = await events();
        const [event, connection] = ['event', 'connection_id'].map(name => all.columns.indexOf(name));
        const kept = new Set(all.kept_connections);
        const isChosen = row => (kind.value === 'packets' ? kept.has(String(row[connection])) : ['all', row[event]].includes(kind.value));
        return table({ ...all, rows: all.rows.filter(isChosen) }, { hidden: ['bytes'] });
      }),
    ];
  },
};
