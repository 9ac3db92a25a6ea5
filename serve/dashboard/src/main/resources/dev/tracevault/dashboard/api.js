import { token, untilLogout } from './session.js';

/** Calls the API. If the server answers with an error, it rejects with an Error that has the server's message and HTTP status. */
export async function request(path, { parameters = {}, body, headers, ...options } = {}) {
  const query = new URLSearchParams(Object.entries(parameters).filter(([, value]) => value != null));
  const response = await fetch(`api/${path}?${query}`, {
    signal: untilLogout(),
    ...options,
    body: body && JSON.stringify(body),
    headers: { Authorization: `Bearer ${token()}`, ...headers },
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
