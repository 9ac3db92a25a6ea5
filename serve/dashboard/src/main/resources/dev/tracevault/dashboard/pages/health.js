import { el } from '../dom.js';
import { number, time } from '../format.js';
import { panel, tile } from '../panel.js';
import { table } from '../table.js';

export default {
  title: 'Sources',
  draw(view) {
    const { tables, commits, last_commit: lastCommit, head, vault_id: id } = view.status;
    const total = field => tables.reduce((sum, row) => sum + row[field], 0);
    return [
      el('div.tiles', null,
        tile('Rows', null, async () => [number('', total('rows')), `in ${tables.filter(({ rows }) => rows > 0).length} tables`]),
        tile('Size of the tables', null, async () => [number('bytes', total('bytes')), `in ${number('', total('files'))} files`]),
        tile('Commits', null, async () => [number('', commits), lastCommit ? `last at ${time(lastCommit)}` : 'none yet']),
        tile('Newest commit', null, async () => [head.slice(0, 10) || '–', `of vault ${id.slice(0, 8)}`])),
      view.tablePanel({ title: 'Sources', wide: true, hidden: ['last_seen'] }, 'sources', { limit: 200 }),
      view.tablePanel({ title: 'Exporters', wide: true, bars: 'flows', emptyText: 'No exported flows in this time range.' }, 'exporters'),
      view.tablePanel({ title: 'Senders and loss', wide: true, emptyText: 'No collector received anything in this time range.' }, 'senders', { limit: 200 }),
      panel({ title: 'Tables', hint: 'For all time', wide: true }, () => table({ columns: Object.keys(tables[0]), rows: tables.map(Object.values) }, { bars: 'bytes' })),
    ];
  },
};
