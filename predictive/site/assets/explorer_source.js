// Loads the result at a setting: from a stored file, or from a run on the development server.
import { fetchJson } from "./dom.js";

const HTTP_CONFLICT = 409;
const RUN_DEBOUNCE_MS = 90;
const MAX_REMEMBERED_RESULT_COUNT = 300;

export class ResultSource {
  #space;
  #checkName;
  #runUrl;
  #promises = new Map(); // by setting, oldest first

  constructor(space, checkName, runUrl) {
    [this.#space, this.#checkName, this.#runUrl] = [space, checkName, runUrl];
  }

  // Aborting `signal` closes the connection of a run, upon which the server cancels it.
  async loadResult(setting, signal) {
    if (this.#promises.has(String(setting)) || this.#space.findPoint(setting)) {
      return this.#loadStoredResult(setting);
    }
    await new Promise((resolve) => setTimeout(resolve, RUN_DEBOUNCE_MS));
    const result = await this.#requestRun(setting, signal);
    if (result.verdict !== "error") this.#remember(setting, Promise.resolve(result));
    return result;
  }

  // Fetch the stored points next to `setting` along each axis.
  prefetchNeighbors(setting) {
    for (const [axisIndex, current] of setting.entries()) {
      const values = this.#space.listLinePoints(setting, axisIndex).map((p) => p.setting[axisIndex]);
      const below = Math.max(...values.filter((value) => value < current));
      const above = Math.min(...values.filter((value) => value > current));
      for (const neighbor of [below, above].map((value) => setting.with(axisIndex, value))) {
        if (this.#space.findPoint(neighbor)?.file) this.#loadStoredResult(neighbor).catch(() => {});
      }
    }
  }

  #loadStoredResult(setting) {
    const key = String(setting);
    if (!this.#promises.has(key)) {
      const promise = fetchJson(this.#space.findPoint(setting).file).catch(() => {
        this.#promises.delete(key);
        throw new Error("The result at that setting could not be loaded. Reload the page.");
      });
      this.#remember(setting, promise);
    }
    return this.#promises.get(key);
  }

  #remember(setting, promise) {
    this.#promises.set(String(setting), promise);
    if (this.#promises.size > MAX_REMEMBERED_RESULT_COUNT) {
      this.#promises.delete(this.#promises.keys().next().value);
    }
  }

  async #requestRun(setting, signal) {
    const texts = Object.fromEntries(this.#space.serializeSetting(setting));
    const body = JSON.stringify({ check: this.#checkName, setting: texts });
    const headers = { "Content-Type": "application/json" };
    const result = await fetch(this.#runUrl, { method: "POST", headers, body, signal })
      .then((response) => {
        // The server refuses this check at any setting, so the sliders keep to the stored ones.
        if (response.status === HTTP_CONFLICT) this.#space.isLive = false;
        return response.json();
      })
      .catch(() => ({ error: "The server did not answer. Is “predictive serve” still running?" }));
    if (result.error) throw new Error(result.error);
    return result;
  }
}
