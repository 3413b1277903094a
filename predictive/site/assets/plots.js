// Renders a check's series and sweep, from data.json or from other data of the same shape.
import { fetchJson } from "./dom.js";
import { PlotCursor } from "./plot_cursor.js";
import { SeriesTable } from "./plot_table.js";
import { buildSeriesPlot, findSeries } from "./series.js";
import { buildSweepPlot } from "./sweep.js";

const MAX_SVG_ROW_COUNT = 6000; // a plot with more rows of data is drawn on a canvas
const PADDING = 5;

const plotsByContainer = new Map();
let checkDataPromise;

function readTheme() {
  const style = getComputedStyle(document.body);
  const getColor = (name) => style.getPropertyValue(`--p-${name}`).trim();
  const textStyle = {
    labelColor: getColor("muted"),
    labelFontSize: 11,
    titleColor: getColor("text"),
    titleFontSize: 12,
    titleFontWeight: 500,
    titleLimit: 420,
  };
  const lineStyle = {
    gridColor: getColor("grid"),
    domainColor: getColor("line"),
    tickColor: getColor("line"),
  };
  const config = {
    aria: false, // the cursor and the table provide the values
    background: "transparent",
    font: style.fontFamily,
    view: { stroke: null },
    axis: { ...textStyle, ...lineStyle, labelLimit: 160 },
    axisX: { grid: false },
    legend: { ...textStyle, orient: "bottom", labelLimit: 320 },
    text: { color: getColor("muted"), fontSize: 11 },
    rule: { color: getColor("muted") },
    range: { category: getColor("series").split(/\s+/) },
  };
  return { getColor, config };
}

// Replace the inline data of `spec` and of its layers by names, and return the rows by name.
function extractDatasets(spec) {
  const datasets = {};
  for (const [index, unit] of [spec, ...spec.layer].entries()) {
    if (!unit.data) continue;
    datasets[`rows${index}`] = unit.data.values;
    unit.data = { name: `rows${index}` };
  }
  return datasets;
}

class Plot {
  #container;
  #cursor;
  #table;
  #embedding; // the result of `vegaEmbed`
  #specKey; // the JSON of the embedded specification, without its data
  #buildPlot; // the latest argument of `render`
  #pendingDraw = null;
  #lastDraw = Promise.resolve();

  constructor(container) {
    this.#container = container;
    this.#cursor = new PlotCursor(container);
    let width = container.clientWidth;
    new ResizeObserver(() => {
      if (container.clientWidth && container.clientWidth !== width) this.#scheduleDraw();
      width = container.clientWidth;
    }).observe(container);
    new MutationObserver(() => this.#scheduleDraw()).observe(document.body, {
      attributeFilter: ["data-md-color-scheme"],
    });
  }

  get table() {
    return (this.#table ??= new SeriesTable(this.#container.parentElement.querySelector("details")));
  }

  // `buildPlot` takes the colors and the size, and returns {spec, items} or null.
  render(buildPlot) {
    this.#buildPlot = buildPlot;
    return this.#scheduleDraw();
  }

  // Draws run one at a time, and all requests made during one are served by the next.
  #scheduleDraw() {
    this.#pendingDraw ??= Promise.allSettled([this.#lastDraw, import("./vega.js")]).then(() => {
      [this.#lastDraw, this.#pendingDraw] = [this.#pendingDraw, null];
      return this.#draw();
    });
    return this.#pendingDraw;
  }

  async #draw() {
    const container = this.#container;
    const { getColor, config } = readTheme();
    const { clientWidth: width, clientHeight: height } = container;
    const plot = this.#buildPlot({ getColor, width, height });
    container.toggleAttribute("data-missing", !plot);
    if (!plot) return this.#cursor.setItems([]);

    config.axisY = { titleLimit: height - 50 };
    config.axisX.titleLimit = width - 70;
    const autosize = { type: "fit", contains: "padding" };
    const spec = { width, height, padding: PADDING, autosize, config, ...plot.spec };
    const datasets = extractDatasets(spec);
    const renderer = datasets.rows0.length > MAX_SVG_ROW_COUNT ? "canvas" : "svg";
    const specKey = JSON.stringify([spec, renderer]);
    if (specKey === this.#specKey) {
      for (const [name, rows] of Object.entries(datasets)) this.#embedding.view.data(name, rows);
      await this.#embedding.view.runAsync();
    } else {
      this.#embedding?.finalize();
      // With `ast: true`, Vega interprets expressions instead of compiling them to JavaScript.
      const embedOptions = { actions: false, renderer, ast: true, tooltip: false };
      const target = document.createElement("div");
      this.#embedding = await window.vegaEmbed(target, { ...spec, datasets }, embedOptions);
      this.#specKey = specKey;
      target.ariaHidden = "true";
      container.replaceChildren(target);
    }
    this.#cursor.setItems(plot.items, this.#createProjection());
  }

  // Return the plot area, and functions from data values to pixels within the container.
  #createProjection() {
    const { view } = this.#embedding;
    const [left, top] = view.origin().map((offset) => offset + PADDING);
    const createProjector = (name, offset) => {
      const scale = view.scale(name);
      const center = offset + (scale.bandwidth?.() ?? 0) / 2;
      return (value) => center + scale(value);
    };
    const [projectX, projectY] = [createProjector("x", left), createProjector("y", top)];
    return { top, height: view.height(), projectX, projectY };
  }
}

// Return the page's data.json, which is fetched once.
export const loadCheckData = () => (checkDataPromise ??= fetchJson("data.json"));

function getPlot(container) {
  if (!plotsByContainer.has(container)) plotsByContainer.set(container, new Plot(container));
  return plotsByContainer.get(container);
}

// Draw or update the plot that the `data-plot` attribute of `container` selects from `checkData`.
// For a series, the value scale covers `options.domain` and a numeric x scale `options.xDomain`,
// each a [low, high]. On a sweep, `options.selectedParams` is a setting to mark.
export function renderPlot(container, checkData, options = {}) {
  const plot = getPlot(container);
  const plotOptions = { ...JSON.parse(container.dataset.plot), ...options };
  if ("series" in plotOptions) {
    const { series, comparedSeries } = findSeries(checkData.result, plotOptions);
    plot.table.setSeries(series);
    return plot.render((style) => series && buildSeriesPlot(series, comparedSeries, options, style));
  }
  plotOptions.table = container.parentElement.querySelector("table");
  return plot.render((style) => buildSweepPlot(checkData, plotOptions, style));
}

// Draw from data.json each of `containers` that has no plot yet.
export async function renderPlots(containers) {
  const [checkData] = await Promise.all([loadCheckData(), import("./vega.js")]);
  for (const container of containers) {
    if (!plotsByContainer.has(container)) renderPlot(container, checkData);
  }
}
