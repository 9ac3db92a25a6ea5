import { json, request } from '../api.js';
import { categoryChart, timeChart } from '../chart.js';
import { el, fill, notify, save } from '../dom.js';
import { isTime, number, seconds } from '../format.js';
import { choice, empty, panel } from '../panel.js';
import { randomId, untilLogout } from '../session.js';
import { linkWith } from '../state.js';
import { table } from '../table.js';

const EXAMPLE = 'SELECT dst_port, sum(bytes) AS bytes\nFROM flows\nGROUP BY dst_port\nORDER BY bytes DESC\nLIMIT 10';
const SHOWN_ROWS = 10_000;
const MAX_SERIES = 5;

/** A query that was typed but not yet run. It survives a change of the time range or the theme, but not a logout. */
let draft = {};
const clearDraft = () => { draft = {}; };

/**
 * If the first column holds times, charts each numeric column over time. Otherwise draws the last numeric column as bars, labelled by the
 * first column.
 */
function chartOf({ columns, rows }) {
  const amounts = columns.map((column, index) => ({ column, label: column, index }))
    .filter(({ column, index }) => index > 0 && !/(^|_)(port|id|flags)$/.test(column) && rows.every(row => typeof (row[index] ?? 0) === 'number'));
  if (rows.length < 2 || amounts.length === 0 || columns.length - amounts.length > 2) return null;
  if (!rows.every(row => isTime(row[0]))) {
    return categoryChart(rows.map(row => row[0] ?? 'NULL'), rows.map(row => row[amounts.at(-1).index]), amounts.at(-1).column);
  }
  const sorted = [...rows].sort((one, two) => seconds(one[0]) - seconds(two[0]));
  const series = amounts.slice(0, MAX_SERIES);
  return timeChart([sorted.map(row => seconds(row[0])), ...series.map(({ index }) => sorted.map(row => row[index]))], series);
}

function schemaPanel(view, editor) {
  const insert = text => {
    editor.setRangeText(text, editor.selectionStart, editor.selectionEnd, 'end');
    editor.focus();
  };
  const group = (name, title, items) => el('details', null, el('summary', { title }, name), el('ul', null, items));
  const item = (name, title, note) => el('li', null, el('button', { title, onclick: () => insert(name) }, name), el('span.muted', null, note));
  return panel({ title: 'Schema' }, async () => {
    const { tables, functions } = await view.get('schema');
    return el('div.schema', null,
      tables.map(({ name, description, columns }) => group(name, description,
        columns.map(column => item(column.name, column.description, `${column.type.toLowerCase()}${column.encrypted ? ', encrypted' : ''}`)))),
      group('Functions', null, functions.map(({ signature, description }) => item(signature, description))));
  });
}

function siteCoverage({ sites, problems }) {
  return sites?.length + problems?.length > 0 && el(problems.length > 0 ? 'footer.warning' : 'footer', null,
    [`${problems.length > 0 ? 'Partial answer, from' : 'Answered by'} ${sites.join(', ')}`, ...problems].join('; '));
}

/** The query is cancelled when the signal aborts. */
function resultPanel(view, query, federated, signal) {
  // Other sites' data may lie outside this vault's times, so a federated query is limited only to a range that the user chose.
  const isChosen = ['from', 'to', 'last'].some(name => name in view.parameters);
  const body = { query, federated, ...(federated && !isChosen ? {} : view.range.parameters) };
  const controls = el('span.controls');
  const download = async () => {
    try {
      const response = await request('sql', { method: 'POST', body, headers: { Accept: 'text/csv' } });
      save(await response.blob(), 'result.csv');
      if (response.headers.get('X-Truncated') === 'true') notify('The file is incomplete: it stops at the limit on rows, or some sites did not answer.');
    } catch (error) {
      notify(error.message);
    }
  };
  return panel({ title: 'Result', controls }, async () => {
    const id = randomId();
    const connection = new AbortController();
    // DELETE fails if the query has not reached the server yet. In that case, closing the connection cancels the query.
    const cancel = () => request(`sql/${id}`, { method: 'DELETE' })
      .catch(() => connection.abort(new DOMException('the query was cancelled', 'AbortError')));
    const start = performance.now();
    signal.addEventListener('abort', cancel);
    fill(controls, el('button', { onclick: cancel }, 'Cancel'));
    const result = await json('sql', { method: 'POST', body: { ...body, id, limit: SHOWN_ROWS }, signal: connection.signal }).finally(() => {
      signal.removeEventListener('abort', cancel);
      fill(controls);
    });
    fill(controls,
      el('span.muted', null, `${number('', result.rows.length)} ${result.rows.length === 1 ? 'row' : 'rows'} in ${number('us', 1000 * (performance.now() - start))}`),
      el('button', { onclick: download }, 'Download CSV'));
    return [siteCoverage(result), chartOf(result), table(result, { exact: true }) ?? empty('The query gave no rows in this time range.')];
  });
}

export default {
  title: 'SQL',
  draw(view) {
    const { query } = view.parameters;
    const scope = choice('ask', ['vault', 'federation']);
    let running = new AbortController();
    view.signal.addEventListener('abort', () => running.abort());
    untilLogout().addEventListener('abort', clearDraft);
    const result = () => {
      running.abort();
      running = new AbortController();
      return resultPanel(view, query, scope.value === 'federation', running.signal);
    };
    const output = el('div', null, query && result());
    const run = event => {
      event.preventDefault();
      if (editor.value === query) {
        fill(output, result());
      } else {
        location.hash = linkWith({ query: editor.value });
      }
    };
    const text = draft.base === query && draft.text ? draft.text : query ?? EXAMPLE;
    const editor = el('textarea', {
      id: 'query', 'aria-label': 'Query', spellcheck: 'false', autocomplete: 'off', required: true, rows: Math.min(16, Math.max(6, text.split('\n').length + 1)),
      oninput: () => { draft = { base: query, text: editor.value }; },
      onkeydown: event => event.key === 'Enter' && (event.ctrlKey || event.metaKey) && run(event),
    }, text);
    return el('div.workbench.wide', null,
      el('div', null,
        el('form.panel.editor', { onsubmit: run }, editor,
          el('footer', null, el('button.primary', { id: 'run' }, 'Run'), view.status.federated && scope.control, 'Ctrl+Enter. Tables are limited to the time range.')),
        output),
      schemaPanel(view, editor));
  },
};
