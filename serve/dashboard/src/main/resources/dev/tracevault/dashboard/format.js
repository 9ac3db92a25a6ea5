// Formats values for people to read. A column's name gives its unit, as on the command line.

const PREFIXES = ['', 'k', 'M', 'G', 'T', 'P', 'E'];
const THREE_DIGITS = new Intl.NumberFormat('en', { maximumSignificantDigits: 3 });
const GROUPED = new Intl.NumberFormat('en', { maximumFractionDigits: 3 });
const TIME = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?Z$/;
const INVISIBLE = /[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu;
const WORDS = { ts: 'time', ip: 'IP', rtt: 'RTT', url: 'URL', uri: 'URI', http: 'HTTP', dns: 'DNS', tls: 'TLS', ja4: 'JA4',
  nxdomain: 'NXDOMAIN', tcp: 'TCP', alpn: 'ALPN', src: 'source', dst: 'destination', us: '', percent: '', syns: 'SYNs' };

const isNamed = (column, unit) => column === unit || column.endsWith(`_${unit}`);

function prefixed(value, unit) {
  const power = Math.max(0, Math.min(PREFIXES.length - 1, Math.floor(Math.log10(Math.abs(value) * 1.0005 || 1) / 3)));
  return `${THREE_DIGITS.format(value / 1000 ** power)} ${PREFIXES[power]}${unit}`.trim();
}

export function number(column, value) {
  if (isNamed(column, 'bytes')) return prefixed(value, 'B');
  if (isNamed(column, 'bits_per_second')) return prefixed(value, 'bit/s');
  if (isNamed(column, 'packets_per_second')) return prefixed(value, 'pkt/s');
  if (isNamed(column, 'percent')) return `${THREE_DIGITS.format(value)}%`;
  if (isNamed(column, 'us')) {
    const [divisor, unit] = value < 999.5 ? [1, 'µs'] : value < 999_500 ? [1e3, 'ms'] : [1e6, 's'];
    return `${THREE_DIGITS.format(value / divisor)} ${unit}`;
  }
  return ['port', 'id', 'as', 'service', 'interface'].some(unit => isNamed(column, unit)) ? String(value) : GROUPED.format(value);
}

export const isTime = value => typeof value === 'string' && TIME.test(value);

export const iso = seconds => new Date(seconds * 1000).toISOString().replace('.000Z', 'Z');

export const seconds = time => Date.parse(time) / 1000;

export const time = text => text.slice(0, 19).replace('T', ' ');

export function duration(length) {
  const [size, unit] = [[86400, 'd'], [3600, 'h'], [60, 'min'], [1, 's']].find(([size]) => length >= size) ?? [1, 's'];
  return `${Math.round((10 * length) / size) / 10} ${unit}`;
}

/** Escapes invisible characters, with which an attacker could make one name look like another. */
export const text = value => String(value).replace(INVISIBLE, character => `\\u{${character.codePointAt(0).toString(16)}}`);

export function label(column) {
  const words = column.split(/[_-]/).map(word => (Object.hasOwn(WORDS, word) ? WORDS[word] : word)).join(' ').trim();
  return words.charAt(0).toUpperCase() + words.slice(1);
}
