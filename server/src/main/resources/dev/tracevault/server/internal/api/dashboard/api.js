// The token lasts only as long as a tab is open. A new tab gets it from the others.
const TOKEN = 'tracevault.token';
const tabs = new BroadcastChannel(TOKEN);

export function setToken(token) {
  if (token) {
    sessionStorage.setItem(TOKEN, token);
  } else {
    sessionStorage.removeItem(TOKEN);
  }
}

export const hasToken = () => sessionStorage.getItem(TOKEN) !== null;

export function shareTokenBetweenTabs(onReceived) {
  tabs.onmessage = ({ data: token }) => {
    if (token === null && hasToken()) {
      tabs.postMessage(sessionStorage.getItem(TOKEN));
    } else if (token !== null && !hasToken()) {
      setToken(token);
      onReceived();
    }
  };
  if (!hasToken()) tabs.postMessage(null);
}

/** Rejects with the server's own message, and its status. */
export async function request(path, { parameters = {}, body, headers, ...options } = {}) {
  const query = new URLSearchParams(Object.entries(parameters).filter(([, value]) => value != null));
  const response = await fetch(`api/${path}?${query}`, {
    ...options,
    body: body && JSON.stringify(body),
    headers: { Authorization: `Bearer ${sessionStorage.getItem(TOKEN)}`, ...headers },
  }).catch(error => {
    throw error.name === 'AbortError' ? error : new Error('The server cannot be reached.');
  });
  if (!response.ok) {
    const answer = await response.json().catch(() => ({}));
    throw Object.assign(new Error(answer.error ?? `The server answered ${response.status}.`), { status: response.status });
  }
  return response;
}

export async function json(path, options) {
  return (await request(path, options)).json();
}

export const records = ({ columns, rows }) =>
  rows.map(row => Object.fromEntries(columns.map((column, index) => [column, row[index]])));
