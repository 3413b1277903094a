// Displays the result at one setting: its verdict, sentence, gauges and plots. The HTML is rendered
// in Python, which escapes every string of the base.
import { fetchJson } from "./dom.js";
import { loadCheckData, renderPlot } from "./plots.js";

const OFFSCREEN_DELAY_MS = 250;

function isOnScreen(element) {
  const { top, bottom } = element.getBoundingClientRect();
  return bottom > 0 && top < innerHeight;
}

export class ResultView {
  #root;
  #resultElement;
  #defaultHtml;
  #plotInputs; // a promise of data.json and of the plots' fixed domains
  #offscreenTimer;
  #latestResult;

  constructor(root, hasStoredPoints) {
    this.#root = root;
    this.#resultElement = root.querySelector(".explorer-result");
    this.#defaultHtml = this.#resultElement.innerHTML;
    const needsDomains = hasStoredPoints && root.querySelector("[data-plot]");
    const domains = needsDomains ? fetchJson("points/domains.json").catch(() => []) : [];
    this.#plotInputs = Promise.all([loadCheckData(), domains]);
    addEventListener("resize", () => (this.#resultElement.style.minHeight = ""));
  }

  get sentence() {
    return this.#resultElement.querySelector(".explorer-sentence").textContent;
  }

  // Show `result`, which is null for the check's own.
  showResult(result) {
    const element = this.#resultElement;
    // The element never shrinks, so that the plots below it stay in place.
    element.style.minHeight = `${element.getBoundingClientRect().height}px`;
    element.innerHTML = result?.html ?? this.#defaultHtml;
    const [defaultLine, exploringLine] = this.#root.querySelectorAll("[data-when]");
    if (!result && exploringLine.contains(document.activeElement)) {
      this.#root.querySelector("input").focus({ preventScroll: true });
    }
    [defaultLine.hidden, exploringLine.hidden] = [Boolean(result), !result];
    const chip = exploringLine.querySelector(".verdict");
    chip.dataset.v = chip.textContent = result?.verdict ?? "";
    this.#root.toggleAttribute("data-exploring", Boolean(result));
    return this.showPlots(result);
  }

  // Draw the plots on the screen now, and the others once the slider has paused.
  async showPlots(result) {
    this.#latestResult = result;
    const [checkData, domains] = await this.#plotInputs;
    if (result !== this.#latestResult) return;
    const [main, ...controls] = result?.series.map((series) => ({ series })) ?? [];
    const seriesData = result ? { ...checkData, result: { main, controls } } : checkData;
    const drawPlot = (container) => {
      const { arm, series: seriesIndex } = JSON.parse(container.dataset.plot);
      if (arm === undefined) {
        return renderPlot(container, checkData, { selectedParams: result?.params });
      }
      const conditions = [seriesData.result.main, ...seriesData.result.controls];
      const title = conditions[arm].series[seriesIndex]?.title; // it may quote a parameter
      if (title) container.closest(".plots").previousElementSibling.textContent = title;
      return renderPlot(container, seriesData, domains[arm]?.[seriesIndex]);
    };
    const containers = [...document.querySelectorAll("[data-plot]")];
    const { true: visible = [], false: offscreen = [] } = Object.groupBy(containers, isOnScreen);
    clearTimeout(this.#offscreenTimer);
    this.#offscreenTimer = setTimeout(() => offscreen.forEach(drawPlot), OFFSCREEN_DELAY_MS);
    await Promise.all(visible.map(drawPlot));
  }
}
