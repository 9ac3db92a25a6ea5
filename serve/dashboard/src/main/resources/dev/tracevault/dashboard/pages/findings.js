import { findingList } from '../finding.js';
import { choice, panel } from '../panel.js';

const MAX_SHOWN = 500;

export default {
  title: 'Findings',
  draw(view) {
    const severity = choice('severity', ['all', 'critical', 'high', 'medium', 'low']);
    return panel({ title: 'Worst first', wide: true, controls: severity.control, emptyText: 'No such findings in this time range.' }, async () =>
      findingList(await view.get('findings'), { only: finding => ['all', finding.severity].includes(severity.value), limit: MAX_SHOWN }));
  },
};
