// The frame around the pages: logging in, navigation, the theme, and drawing whatever the URL names.
import { json } from './api.js';
import { el, fill } from './dom.js';
import findings from './pages/findings.js';
import health from './pages/health.js';
import host from './pages/host.js';
import logins from './pages/logins.js';
import overview from './pages/overview.js';
import sql from './pages/sql.js';
import tcp from './pages/tcp.js';
import traffic from './pages/traffic.js';
import web from './pages/web.js';
import { empty, failure } from './panel.js';
import { rangePicker, resolveRange } from './range.js';
import { followOtherTabs, forgetToken, logIn, logOut, token } from './session.js';
import { current, linkTo } from './state.js';
import { View } from './view.js';

const PAGES = new Map(Object.entries({ overview, findings, traffic, tcp, web, logins, host, sql, health }));
const MISSING = { title: 'No such page', draw: () => empty('Choose a page from the menu.') };
const THEME = 'tracevault.theme';
const prefersDark = matchMedia('(prefers-color-scheme: dark)');

let drawController = new AbortController();

const isDark = () => (localStorage.getItem(THEME) ?? (prefersDark.matches ? 'dark' : 'light')) === 'dark';

const brand = () => el('span.brand', null, el('img', { src: 'static/icon.svg', alt: '', width: 26, height: 26 }), 'tracevault');

async function draw() {
  drawController.abort();
  drawController = new AbortController();
  const { signal } = drawController;
  document.documentElement.dataset.theme = isDark() ? 'dark' : 'light';
  if (location.hash.startsWith('#token=')) {
    logIn(decodeURIComponent(location.hash.slice('#token='.length)));
    history.replaceState(null, '', '#/overview');
  }
  try {
    if (token() !== null) {
      drawPage(await json('status', { signal }), signal);
    } else {
      drawLogin();
    }
  } catch (error) {
    if (signal.aborted) return;
    if (error.status === 401 || error.status === 403) {
      forgetToken();
      drawLogin(error.status === 401 ? 'That token is wrong, or from an earlier run of the server.' : error.message);
    } else {
      fill(document.body, el('main.login', null, brand(), failure(error, draw)));
    }
  }
}

function drawLogin(problem) {
  const field = el('input', { id: 'token', type: 'password', required: true, pattern: '\\s*[!-~]+\\s*', autocomplete: 'current-password' });
  const submit = event => {
    event.preventDefault();
    logIn(field.value.trim());
    draw();
  };
  fill(document.body, el('main.login', null, brand(), el('form', { onsubmit: submit },
    el('label', { for: 'token' }, 'Token'), field,
    problem && el('p.warning', { role: 'alert' }, problem),
    el('button.primary', null, 'Log in'),
    el('p.muted', null, 'Use the link that the server printed, or the value of TRACEVAULT_TOKEN.'))));
  field.focus();
}

function drawPage(status, signal) {
  const { page: name, parameters } = current();
  const page = PAGES.get(name) ?? MISSING;
  const view = new View(parameters, resolveRange(parameters, status), status, signal);
  const isSamePage = document.body.dataset.page === name;
  const focused = document.activeElement?.id;
  const heading = el('h1', { tabindex: -1 }, page.title);
  const main = el('main', null,
    el('header.top', null, heading, rangePicker(view.range)),
    status.role === 'masked' && el('p.notice', null, 'Your token sees masks. Encrypted columns are empty or pseudonyms, and rules that need their real values find nothing.'),
    el('div.grid', null, page.draw(view)));
  // Panels are short while they load. Without a minimum height, redrawing a page would lose the reader's scroll position.
  main.style.minHeight = isSamePage ? `${scrollY + innerHeight}px` : '';
  document.title = `${page.title} · tracevault`;
  document.body.dataset.page = name;
  fill(document.body, menu(name), main);
  ((isSamePage && focused && document.getElementById(focused)) || heading).focus({ preventScroll: true });
  if (!isSamePage) scrollTo(0, 0);
}

function menu(currentPage) {
  const andDraw = action => () => {
    action();
    draw();
  };
  return el('aside', null, brand(),
    el('nav', { 'aria-label': 'Pages' }, [...PAGES].map(([name, page]) => el('a', { href: linkTo(name), 'aria-current': name === currentPage && 'page' }, page.title))),
    el('div.session', null,
      el('button', { id: 'refresh', onclick: draw }, 'Refresh'),
      el('button', { id: 'theme', onclick: andDraw(() => localStorage.setItem(THEME, isDark() ? 'light' : 'dark')) }, isDark() ? 'Light' : 'Dark'),
      el('button', { onclick: andDraw(logOut) }, 'Log out')));
}

addEventListener('hashchange', draw);
prefersDark.addEventListener('change', draw);
followOtherTabs(draw);
draw();
