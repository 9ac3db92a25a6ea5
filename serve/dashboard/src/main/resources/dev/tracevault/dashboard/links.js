// Links from an address to its timeline, and from a connection to its packets.
import { request } from './api.js';
import { el, notify, save } from './dom.js';
import { text } from './format.js';
import { linkTo } from './state.js';

const IPV4 = /^(\d{1,3}(?:\.\d{1,3}){3})(?::\d+)?$/;
const IPV6 = /^\[?([\da-f]{0,4}(?::[\da-f]{0,4}){2,7}(?:(?:\.\d{1,3}){3})?)(?:]:\d+)?$/;

/** Returns the IP address if the text is one, with or without a port, and otherwise undefined. */
export function addressIn(value) {
  const ipv6 = IPV6.exec(value)?.[1];
  return IPV4.exec(value)?.[1] ?? (ipv6?.includes('::') || ipv6?.split(':').length === 8 ? ipv6 : undefined);
}

/** Renders a value as links if it is a list of addresses, and otherwise as text. */
export function linked(value, range = {}) {
  const parts = value.split(',');
  return parts.every(addressIn)
    ? parts.map((part, index) => [index > 0 && ', ', el('a.address', { href: linkTo('host', { address: addressIn(part), ...range }) }, part)])
    : el('bdi', null, text(value));
}

export function packetsButton(connection) {
  const download = async () => {
    button.setAttribute('aria-busy', 'true');
    try {
      const response = await request('packets', { parameters: { connection } });
      const capture = await response.blob();
      const isPcapng = (await capture.slice(0, 4).text()) === '\n\r\r\n';
      save(capture, `connection-${connection}.${isPcapng ? 'pcapng' : 'pcap'}`);
      if (response.headers.get('X-Truncated') === 'true') notify('Some of this connection’s packets were not kept.');
    } catch (error) {
      notify(error.message);
    }
    button.removeAttribute('aria-busy');
  };
  const button = el('button.packets', { onclick: download, title: `Download the packets of connection ${connection}` }, 'Packets ↓');
  return button;
}
