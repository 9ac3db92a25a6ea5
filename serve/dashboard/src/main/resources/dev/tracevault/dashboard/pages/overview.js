import { records } from '../api.js';
import { el } from '../dom.js';
import { findingList } from '../finding.js';
import { number } from '../format.js';
import { panel, tile } from '../panel.js';
import { linkTo } from '../state.js';

const SHOWN_FINDINGS = 5;

const sum = (rows, column) => rows.reduce((total, row) => total + Number(row[column]), 0);

function tiles(view) {
  const rowsOf = async report => records(await view.windows(report));
  return el('div.tiles', null,
    tile('Findings', linkTo('findings'), async () => {
      const { findings, errors } = await view.get('findings');
      const serious = findings.filter(({ severity }) => ['high', 'critical'].includes(severity));
      return [number('', findings.length), errors.length > 0 ? 'Some rules failed' : `${serious.length} high or critical`];
    }),
    tile('Traffic', linkTo('traffic'), async () => {
      const rows = await rowsOf('traffic');
      return [number('bytes', sum(rows, 'bytes')), `${number('', sum(rows, 'packets'))} packets`];
    }),
    tile('TCP connections', linkTo('tcp'), async () => {
      const rows = await rowsOf('tcp-health');
      return [number('', sum(rows, 'connections')), `${number('', sum(rows, 'unanswered') + sum(rows, 'refused'))} failed`];
    }),
    tile('Failed logins', linkTo('logins'), async () => {
      const rows = await rowsOf('login-activity');
      return [number('', sum(rows, 'failed')), `${number('', sum(rows, 'accepted'))} accepted`];
    }));
}

export default {
  title: 'Overview',
  draw: view => view.status.tables.every(({ table, rows }) => rows === 0 || table === 'audit')
    ? panel({ title: 'The vault is empty', wide: true, emptyText: 'Add captures, flow exports or logs with tracevault ingest or collect, and then refresh.' }, () => null)
    : [
      tiles(view),
      view.chartPanel({ title: 'Traffic', wide: true }, 'traffic', [{ column: 'bits_per_second', label: 'Rate' }]),
      panel({ title: 'Worst findings', controls: el('a', { href: linkTo('findings') }, 'All findings'), emptyText: 'No rule found anything in this time range.' }, async () =>
        findingList(await view.get('findings'), { limit: SHOWN_FINDINGS, brief: true })),
      view.tablePanel({ title: 'Top talkers', bars: 'bytes' }, 'top', { by: 'src' }),
    ],
};
