// The explorer of a check with `vary`: keeps its sliders, the displayed result and the URL in step.
import { createElement } from "./dom.js";
import { Slider } from "./explorer_slider.js";
import { ResultSource } from "./explorer_source.js";
import { isSameSetting, SettingSpace } from "./explorer_space.js";
import { ResultView } from "./explorer_view.js";

const HISTORY_MERGE_MS = 700; // changes in quicker succession share one history entry
const URL_DEBOUNCE_MS = 350; // browsers limit the rate of history updates
const ANNOUNCEMENT_DELAY_MS = 400;

const scrollToResult = () => document.getElementById("_result")?.scrollIntoView();

class Explorer {
  #root;
  #space;
  #source;
  #view;
  #sliders;
  #setting; // that of the sliders
  #displayedSetting; // that of the result, which lags while another is loading
  #abortController = new AbortController();
  #lastCommitTime = -Infinity;
  #urlTimer;
  #announcementTimer;

  constructor(root, config, space, runUrl) {
    [this.#root, this.#space] = [root, space];
    this.#source = new ResultSource(space, config.check, runUrl);
    this.#view = new ResultView(root, config.points.length > 0);
    this.#setting = this.#displayedSetting = space.defaultPoint.setting;
    const handlers = {
      onMove: (setting) => this.#selectSetting(setting),
      onCommit: () => this.#commitSetting(),
      onInvalid: (message) => this.#showMessage(message),
    };
    this.#sliders = [...root.querySelectorAll(".explorer-axis")].map(
      (row, index) => new Slider(row, space, index, handlers),
    );
    const panel = root.querySelector("form");
    panel.hidden = false;
    if (space.isLive) panel.querySelector(".explorer-hint")?.remove();
    panel.addEventListener("submit", (event) => event.preventDefault());
    for (const type of ["pointerenter", "focusin"]) {
      panel.addEventListener(type, () => this.#source.prefetchNeighbors(this.#setting));
    }
    panel.querySelector("button").addEventListener("click", () => {
      this.#jumpToSetting(space.defaultPoint.setting);
    });
    addEventListener("popstate", () => this.readUrl(true));
    this.#enableSweepSelection(config.points);
    this.#view.showPlots(null);
  }

  // Select the setting in the URL. One that is not stored is run only if `mayRun`.
  readUrl(mayRun) {
    clearTimeout(this.#urlTimer);
    this.#lastCommitTime = -Infinity;
    const space = this.#space;
    const { setting, problems } = space.parseQuery(new URLSearchParams(location.search));
    const isAvailable = space.findPoint(setting) || (space.isLive && mayRun);
    this.#selectSetting(isAvailable ? setting : space.findNearestSetting(setting));
    if (!isAvailable) {
      const asked = space.serializeSetting(setting).map((entry) => entry.join(" = "));
      problems.push(`No result is stored for ${asked.join(", ")}, so this is the nearest setting.`);
      if (space.isLive) problems.push(this.#createButton("Run it", setting));
    }
    this.#showMessage(...problems);
    if (problems.length) this.#writeUrl("replaceState");
    return problems.length > 0 || !isSameSetting(setting, space.defaultPoint.setting);
  }

  // Let a point on a sweep's plot, or a row of its table, select its setting.
  #enableSweepSelection(points) {
    document.addEventListener("sweeppointselect", ({ detail }) => {
      this.#jumpToSetting(points[detail.index].setting);
      this.#scrollToControls();
    });
    for (const row of document.querySelectorAll("tr[data-point]")) {
      const button = this.#createButton(row.cells[0].textContent, points[row.dataset.point].setting);
      button.addEventListener("click", () => this.#scrollToControls());
      row.cells[0].replaceChildren(button);
    }
  }

  #scrollToControls() {
    this.#root.querySelector("input").focus({ preventScroll: true });
    scrollToResult();
  }

  #createButton(text, setting) {
    const button = createElement("button", { type: "button" }, text);
    button.addEventListener("click", () => this.#jumpToSetting(setting));
    return button;
  }

  #jumpToSetting(setting) {
    this.#selectSetting(setting);
    this.#lastCommitTime = -Infinity;
    this.#commitSetting();
    this.#lastCommitTime = -Infinity;
  }

  async #selectSetting(setting) {
    this.#setting = setting;
    for (const slider of this.#sliders) slider.showSetting(setting);
    this.#showMessage();
    this.#abortController.abort();
    const { signal } = (this.#abortController = new AbortController());
    if (isSameSetting(setting, this.#displayedSetting)) return this.#showProgress("");

    const point = this.#space.findPoint(setting);
    const isDefault = point === this.#space.defaultPoint;
    this.#showProgress(point ? "Loading…" : "Running…");
    let result;
    try {
      result = isDefault ? null : await this.#source.loadResult(setting, signal);
    } catch (error) {
      if (signal.aborted) return;
      this.#selectSetting(this.#displayedSetting);
      this.#writeUrl("replaceState");
      return this.#showMessage(error.message);
    }
    if (signal.aborted) return;
    this.#displayedSetting = setting;
    this.#showProgress("");
    this.#view.showResult(result);
    this.#announceResult(result);
    this.#source.prefetchNeighbors(setting);
  }

  #commitSetting() {
    const isMerged = performance.now() - this.#lastCommitTime < HISTORY_MERGE_MS;
    clearTimeout(this.#urlTimer);
    if (isMerged) this.#urlTimer = setTimeout(() => this.#writeUrl("replaceState"), URL_DEBOUNCE_MS);
    if (isMerged || this.#writeUrl("pushState")) this.#lastCommitTime = performance.now();
  }

  // Write the setting to the URL with the history `method`. Return whether the URL changed.
  #writeUrl(method) {
    const url = new URL(location);
    for (const { name } of this.#space.axes) url.searchParams.delete(name);
    for (const entry of this.#space.serializeSetting(this.#setting)) url.searchParams.set(...entry);
    if (url.href === location.href) return false;
    history[method](history.state, "", url);
    return true;
  }

  #showProgress(text) {
    this.#root.querySelector(".explorer-progress").textContent = text;
    this.#root.ariaBusy = text ? "true" : null;
  }

  #showMessage(...parts) {
    const element = this.#root.querySelector(".explorer-message");
    element.hidden = !parts.length;
    element.replaceChildren(...parts.flatMap((part) => [part, " "]));
  }

  #announceResult(result) {
    const status = result ? `Exploring: ${result.verdict}.` : "Back at the check's own setting.";
    const text = `${status} ${this.#view.sentence}`;
    clearTimeout(this.#announcementTimer);
    this.#announcementTimer = setTimeout(() => {
      this.#root.querySelector(".explorer-announcement").textContent = text;
    }, ANNOUNCEMENT_DELAY_MS);
  }
}

// Return false if the page has no other setting to show, and so no explorer.
export function enableExplorer(root) {
  const config = JSON.parse(root.dataset.explorer);
  // `predictive serve` adds this element to each page.
  const server = document.querySelector("script[data-run-url]")?.dataset;
  const space = new SettingSpace(config, Boolean(server) && config.isRunnable);
  if (!space.isLive && space.points.length < 2) return false;

  const explorer = new Explorer(root, config, space, server?.runUrl);
  const hasSetting = explorer.readUrl(!server?.isForeignLink);
  const isNewVisit = performance.getEntriesByType("navigation")[0]?.type === "navigate";
  if (hasSetting && isNewVisit && !location.hash) scrollToResult();
  return true;
}
