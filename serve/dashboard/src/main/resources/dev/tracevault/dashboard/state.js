// The view's state is kept in the URL's fragment, #/page?name=value, which browsers never send to a server or proxy.

const RANGE = ['from', 'to', 'last'];

export function current() {
  const [, page, query] = /^#?\/?([^?]*)\??(.*)/s.exec(location.hash);
  return { page: page || 'overview', parameters: Object.fromEntries(new URLSearchParams(query)) };
}

/** A link to a page. It keeps the time range, unless the parameters set any part of one. */
export function linkTo(page, parameters = {}) {
  const kept = Object.entries(current().parameters).filter(([name]) => RANGE.includes(name));
  return fragment(page, { ...(RANGE.some(name => name in parameters) ? {} : Object.fromEntries(kept)), ...parameters });
}

export function linkWith(changes) {
  const { page, parameters } = current();
  return fragment(page, { ...parameters, ...changes });
}

export function setRange(range) {
  location.hash = linkWith({ from: null, to: null, last: null, ...range });
}

function fragment(page, parameters) {
  const query = String(new URLSearchParams(Object.entries(parameters).filter(([, value]) => value != null)));
  return `#/${page}${query && '?'}${query.replaceAll('%3A', ':')}`;
}
