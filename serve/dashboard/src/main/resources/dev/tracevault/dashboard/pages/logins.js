import { heatMap, heatMapGrid } from '../heatmap.js';
import { choice, panel } from '../panel.js';

export default {
  title: 'Logins',
  draw(view) {
    const by = choice('by', ['src', 'user', 'subnet', 'host']);
    const outcome = choice('outcome', ['failed', 'accepted']);
    const grid = heatMapGrid(view.range);
    return [
      view.chartPanel({ title: 'Attempts', wide: true }, 'login-activity', [
        { column: 'failed', kind: 'bars', colour: 'red' }, { column: 'accepted', kind: 'bars', colour: 'green' }]),
      panel({ title: 'Heat map', hint: `By ${grid.cell === 60 ? 'minute' : 'hour'}. Choose a cell to zoom.`, wide: true, controls: outcome.control },
        async () => heatMap(await view.report('login-activity', { window: grid.cell }), outcome.value, grid)),
      view.tablePanel({ title: 'Failures', wide: true, controls: by.control, bars: 'attempts' }, 'login-failures', { by: by.value, limit: 15 }),
      view.tablePanel({ title: 'Accepted', wide: true, hidden: ['first_seen'] }, 'logins'),
    ];
  },
};
