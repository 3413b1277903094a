// The table below the plot of a series. The page has the accepted values, or a sample of many. This
// replaces them by all values of the series that is drawn, one page at a time. pages/plots.py
// defines the same layout.
import { createElement } from "./dom.js";
import { formatInterval, formatTick, getValueLabel, selectFormatter } from "./series.js";

const MAX_PAGE_CELL_COUNT = 2000;
const MAX_PAGE_ROW_COUNT = 200;
const MAX_HEATMAP_COLUMN_COUNT = 12; // a wider heat map is transposed, if that makes it narrower

// Return the header, the row count and a function from a row's index to its cells.
function tabulateSeries(series) {
  const { x, y, grid, lines } = series;
  const [xLabel, yLabel] = [series.x_label || "x", series.y_label || "y"];
  const formatValue = selectFormatter(series);
  if (series.kind !== "heatmap") {
    return {
      header: [xLabel, ...lines.map((line) => line.label || getValueLabel(series))],
      rowCount: x.length,
      getRow: (index) => [
        formatTick(x[index]),
        ...lines.map((line) => formatInterval(line, index, formatValue)),
      ],
    };
  }
  const isTransposed = x.length > Math.max(MAX_HEATMAP_COLUMN_COUNT, y.length);
  const [rowTicks, columnTicks] = isTransposed ? [x, y] : [y, x];
  const [rowLabel, columnLabel] = isTransposed ? [xLabel, yLabel] : [yLabel, xLabel];
  const getValue = (row, column) => (isTransposed ? grid[column][row] : grid[row][column]);
  return {
    header: [`${rowLabel} ↓ ${columnLabel} →`, ...columnTicks.map(formatTick)],
    rowCount: rowTicks.length,
    getRow: (row) => [
      formatTick(rowTicks[row]),
      ...columnTicks.map((_, column) => formatValue(getValue(row, column))),
    ],
  };
}

export class SeriesTable {
  #details;
  #series = null;
  #isOutdated = false;
  #pageSelect = createElement("select", { "aria-label": "Rows to show" });

  constructor(details) {
    this.#details = details;
    details.addEventListener("toggle", () => this.#isOutdated && this.#render());
    this.#pageSelect.addEventListener("change", () => this.#render());
  }

  // A closed table is rendered when it is opened, so that it does not slow down a slider.
  setSeries(series) {
    if (series === this.#series) return;
    [this.#series, this.#isOutdated] = [series, true];
    if (this.#details.open) this.#render();
  }

  #render() {
    this.#isOutdated = false;
    const table = this.#details.querySelector("table");
    const { header, rowCount, getRow } = this.#series
      ? tabulateSeries(this.#series)
      : { header: ["Not shown at this setting"], rowCount: 0 };
    const pageSize = Math.min(MAX_PAGE_ROW_COUNT, Math.floor(MAX_PAGE_CELL_COUNT / header.length));
    const start = this.#updatePages(rowCount, pageSize) * pageSize;
    const rows = Array.from({ length: Math.min(pageSize, rowCount - start) }, (_, offset) => {
      const [tick, ...cells] = getRow(start + offset);
      const rowHeader = createElement("th", { scope: "row" }, tick);
      return createElement("tr", {}, rowHeader, ...cells.map((cell) => createElement("td", {}, cell)));
    });
    const headerCells = header.map((text) => createElement("th", { scope: "col" }, text));
    table.tHead.replaceChildren(createElement("tr", {}, ...headerCells));
    table.tBodies[0].replaceChildren(...rows);
  }

  // Update the menu of pages, and return the index of the selected one.
  #updatePages(rowCount, pageSize) {
    const select = this.#pageSelect;
    const pageCount = Math.max(1, Math.ceil(rowCount / pageSize));
    const pageIndex = Math.max(0, Math.min(select.selectedIndex, pageCount - 1));
    const options = Array.from({ length: pageCount }, (_, index) => {
      const [first, last, total] = [
        index * pageSize + 1,
        Math.min((index + 1) * pageSize, rowCount),
        rowCount,
      ].map((count) => count.toLocaleString("en"));
      return new Option(`Rows ${first} to ${last} of ${total}`);
    });
    select.replaceChildren(...options);
    select.selectedIndex = pageIndex;
    select.hidden = pageCount === 1;
    this.#details.querySelector(".plot-sample")?.remove();
    if (!select.isConnected) this.#details.querySelector("summary").after(select);
    return pageIndex;
  }
}
