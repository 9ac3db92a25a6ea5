import { el, fill } from './dom.js';
import { label } from './format.js';
import { current, linkWith } from './state.js';

export const empty = text => el('p.state', null, text);

/** The server's notes on why an answer is not exact, as warnings. */
export const notes = answer => (answer.notes ?? []).map(note => el('span.warning', null, note));

export const failure = (error, retry) =>
  el('div.state.error', { role: 'alert' }, el('pre', null, error.message), retry && el('button', { onclick: retry }, 'Try again'));

/** A card that shows "Loading", and then the result of load() or its error. If load() returns nothing, the card shows emptyText. */
export function panel({ title, hint, wide, controls, emptyText = 'Nothing in this time range.' }, load) {
  const body = el('div.body');
  const card = el(wide ? 'section.panel.wide' : 'section.panel', { 'aria-label': title },
    el('header', null, el('h2', null, title), hint && el('span.muted', null, hint), el('div.controls', null, controls)), body);
  const start = async () => {
    card.setAttribute('aria-busy', 'true');
    fill(body, el('p.state.loading', { role: 'status' }, 'Loading…'));
    try {
      fill(body, (await load()) || empty(emptyText));
    } catch (error) {
      fill(body, failure(error, start));
    }
    card.removeAttribute('aria-busy');
  };
  start();
  return card;
}

/** Links that set one parameter of the URL. The first word is the default. */
export function choice(name, words) {
  const given = current().parameters[name];
  const value = words.includes(given) ? given : words[0];
  const control = el('nav.choice', { 'aria-label': label(name) },
    words.map(word => el('a', { id: `${name}-${word}`, href: linkWith({ [name]: word }), 'aria-current': word === value && 'true' }, label(word))));
  return { value, control };
}

/** A tile with one number. load() returns the number's text and a line to show below it. */
export function tile(title, href, load) {
  const value = el('strong', null, '…');
  const note = el('span.muted', null, '\u00a0');
  const card = el(href ? 'a.tile' : 'div.tile', { href, 'aria-busy': 'true' }, el('span', null, title), value, note);
  load().catch(() => ['–', 'Could not be loaded']).then(([figure, detail]) => {
    fill(value, figure);
    fill(note, detail);
    card.removeAttribute('aria-busy');
  });
  return card;
}
