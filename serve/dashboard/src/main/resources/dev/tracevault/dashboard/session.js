// A browser has one login, which its tabs share. The token is kept only in each tab's sessionStorage, so it is gone when the last tab
// closes. A new tab asks the open tabs for it.
// localStorage holds random ids for the latest login and logout. A tab that was asleep or restored compares them with its own copies to
// learn that its token is no longer valid.
const TOKEN = 'tracevault.token';
const LOGIN = 'tracevault.login';
const LOGOUT = 'tracevault.logout';
const tabs = new BroadcastChannel(TOKEN);

let logoutController = new AbortController();

export const randomId = () => crypto.getRandomValues(new Uint32Array(2)).join('-');

const latest = name => localStorage.getItem(name) ?? '';

/** This tab's token, or null if it is not from the browser's latest login. */
export const token = () => (sessionStorage.getItem(LOGIN) === latest(LOGIN) ? sessionStorage.getItem(TOKEN) : null);

/** A signal that aborts at the next logout in any tab. */
export const untilLogout = () => logoutController.signal;

export const forgetToken = () => sessionStorage.removeItem(TOKEN);

function storeToken(newToken, login) {
  sessionStorage.setItem(TOKEN, newToken);
  sessionStorage.setItem(LOGIN, login);
  sessionStorage.setItem(LOGOUT, latest(LOGOUT));
}

/** Replaces the token of every tab. */
export function logIn(newToken) {
  const login = randomId();
  storeToken(newToken, login);
  localStorage.setItem(LOGIN, login);
}

export function logOut() {
  localStorage.removeItem(LOGIN);
  localStorage.setItem(LOGOUT, randomId());
  syncWithOtherTabs();
}

/** Applies the logins and logouts that this tab has not yet seen. Returns whether this tab lost its token. */
function syncWithOtherTabs() {
  const isLoggedOut = sessionStorage.getItem(LOGOUT) !== null && sessionStorage.getItem(LOGOUT) !== latest(LOGOUT);
  const isWithdrawn = sessionStorage.getItem(TOKEN) !== null && token() === null;
  if (isLoggedOut) {
    sessionStorage.clear();
    logoutController.abort();
    logoutController = new AbortController();
    // The URL holds the query, or the address, that was being looked at.
    if (!location.hash.startsWith('#token=')) history.replaceState(null, '', '#/overview');
  }
  if (token() === null) {
    forgetToken();
    tabs.postMessage({ login: latest(LOGIN) });
  }
  return isLoggedOut || isWithdrawn;
}

/** Call this before the page is first drawn. onChange runs whenever another tab gives this tab a token or takes it away. */
export function followOtherTabs(onChange) {
  tabs.onmessage = ({ data }) => {
    if (!data?.login || data.login !== latest(LOGIN)) return;
    if (!data.token && token() !== null) {
      tabs.postMessage({ login: data.login, token: token() });
    } else if (data.token && token() === null) {
      syncWithOtherTabs();
      storeToken(data.token, data.login);
      onChange();
    }
  };
  // A page that comes back by the Back button has missed the events in between.
  for (const event of ['storage', 'pageshow']) {
    addEventListener(event, () => syncWithOtherTabs() && onChange());
  }
  syncWithOtherTabs();
}
