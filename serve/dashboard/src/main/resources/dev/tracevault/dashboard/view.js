import { json } from './api.js';
import { windowChart } from './chart.js';
import { el } from './dom.js';
import { duration } from './format.js';
import { notes, panel } from './panel.js';
import { table } from './table.js';

/** What a page is drawn from: the URL's parameters, the time range and the API. Panels that make the same request share its answer. */
export class View {
  #answers = new Map();

  constructor(parameters, range, status, signal) {
    Object.assign(this, { parameters, range, status, signal });
  }

  get(path, parameters = {}) {
    const key = JSON.stringify([path, parameters]);
    if (!this.#answers.has(key)) {
      const answer = json(path, { parameters: { ...this.range.parameters, ...parameters }, signal: this.signal });
      answer.catch(() => this.#answers.delete(key));
      this.#answers.set(key, answer);
    }
    return this.#answers.get(key);
  }

  report(name, parameters) {
    return this.get(`reports/${name}`, parameters);
  }

  windows(name) {
    return this.report(name, { window: this.range.window });
  }

  chartPanel(options, name, series) {
    return panel({ hint: `By ${duration(this.range.window)}. Drag to zoom.`, ...options },
      async () => {
        const result = await this.windows(name);
        const chart = windowChart(result, this.range, series);
        return chart && [chart, result.notes && el('footer', null, notes(result))];
      });
  }

  /** The options are those of both panel() and table(). */
  tablePanel(options, name, parameters) {
    return panel(options, async () => table(await this.report(name, parameters), { isRanking: true, ...options }));
  }
}
