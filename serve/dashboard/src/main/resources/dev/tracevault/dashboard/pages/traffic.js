import { choice } from '../panel.js';

export default {
  title: 'Traffic',
  draw(view) {
    const by = choice('by', ['pair', 'src', 'dst', 'subnet', 'service', 'port', 'exporter', 'flow']);
    const order = choice('order', ['bytes', 'packets', 'flows']);
    return [
      view.chartPanel({ title: 'Bits' }, 'traffic', [{ column: 'bits_per_second', label: 'Rate' }]),
      view.chartPanel({ title: 'Packets' }, 'traffic', [{ column: 'packets_per_second', label: 'Rate', colour: 'violet' }]),
      view.tablePanel({ title: 'Busiest', wide: true, controls: [by.control, order.control], bars: order.value }, 'top', { by: by.value, order: order.value, limit: 15 }),
      view.tablePanel({ title: 'Protocols', wide: true, bars: 'bytes' }, 'summary'),
    ];
  },
};
