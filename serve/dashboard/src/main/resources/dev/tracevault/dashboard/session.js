// A browser has one login, which its tabs share. The token is only in each tab's sessionStorage, so it ends with the last tab,
// and a new tab asks the others for it. localStorage holds random ids of the latest login and logout: by them, even a tab that
// was asleep, or is restored, learns that its token has been withdrawn.
const TOKEN = 'tracevault.token';
const LOGIN = 'tracevault.login';
const LOGOUT = 'tracevault.logout';
const tabs = new BroadcastChannel(TOKEN);

let logoutController = new AbortController();

export const randomId = () => crypto.getRandomValues(new Uint32Array(2)).join('-');

const latest = name => localStorage.getItem(name) ?? '';

/** Null unless it is that of the browser's latest login. */
export const token = () => (sessionStorage.getItem(LOGIN) === latest(LOGIN) ? sessionStorage.getItem(TOKEN) : null);

/** Aborts at the next logout, in whichever tab that happens. */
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

/** Applies the logins and logouts that this tab has not yet seen. Returns whether that changed it. */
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

/** Call it before the first drawing. onChange runs whenever another tab has given this one a token, or taken it away. */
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
