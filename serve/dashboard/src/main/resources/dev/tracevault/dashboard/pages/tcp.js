import { choice } from '../panel.js';

const emptyText = 'No TCP connections in this time range. They come from captures, not from flow exports.';

export default {
  title: 'TCP health',
  draw(view) {
    const order = choice('order', ['connections', 'failures', 'rtt', 'retransmissions']);
    return [
      view.chartPanel({ title: 'Connections', wide: true, emptyText }, 'tcp-health', [
        { column: 'connections', kind: 'bars' }, { column: 'unanswered', kind: 'bars', colour: 'amber' }, { column: 'refused', kind: 'bars', colour: 'red' }]),
      view.chartPanel({ title: 'Handshake round trip', emptyText }, 'tcp-health', [
        { column: 'rtt_p50_us', label: 'Median', kind: 'line' }, { column: 'rtt_p95_us', label: '95th percentile', kind: 'line', colour: 'amber' }]),
      view.chartPanel({ title: 'Retransmissions', emptyText }, 'tcp-health', [{ column: 'retransmitted_percent', kind: 'bars', colour: 'red' }]),
      view.tablePanel({ title: 'Servers', wide: true, controls: order.control, emptyText }, 'tcp', { order: order.value }),
    ];
  },
};
