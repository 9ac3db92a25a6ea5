import { choice } from '../panel.js';

export default {
  title: 'Web and DNS',
  draw(view) {
    const order = choice('order', ['lookups', 'failures', 'latency']);
    return [
      view.chartPanel({ title: 'HTTP and TLS' }, 'web-activity', [
        { column: 'http_requests' }, { column: 'tls_hellos', colour: 'violet' }, { column: 'http_errors', kind: 'bars', colour: 'red' }]),
      view.chartPanel({ title: 'DNS' }, 'web-activity', [
        { column: 'dns_lookups', label: 'Lookups', colour: 'green' }, { column: 'dns_failures', label: 'Failures', kind: 'bars', colour: 'red' }]),
      view.tablePanel({ title: 'Websites', bars: 'bytes' }, 'websites', { order: 'bytes', limit: 10 }),
      view.tablePanel({ title: 'HTTP errors', hidden: ['last_seen', 'server_ip', 'method'] }, 'http-errors', { limit: 10 }),
      view.tablePanel({ title: 'Names looked up', wide: true, controls: order.control, bars: 'lookups' }, 'dns', { order: order.value, limit: 15 }),
      view.tablePanel({ title: 'TLS clients', wide: true, bars: 'connections' }, 'tls', { by: 'ja4', limit: 10 }),
    ];
  },
};
