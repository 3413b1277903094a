// Builds a Vega-Lite specification, and the items of the cursor, for each kind of series. Strings
// supplied by a check are used only as data values and titles, never as field names or expressions.

const CHARACTER_WIDTH = 6.5; // of a digit in a label, in pixels
const MAX_READOUT_LINE_COUNT = 16;
const MAX_LABELED_CELL_COUNT = 150;
const GROUPED_FORMAT = new Intl.NumberFormat("en", { maximumFractionDigits: 20 });
// The label of a tick has an exponent if it would be long, and no comma if it could be a year.
const TICK_LABEL_EXPRESSION =
  "abs(datum.value) >= 1e7 || (datum.value && abs(datum.value) < 1e-4) ? format(datum.value, '.12~e')" +
  " : abs(datum.value) < 1e4 ? replace(datum.label, ',', '') : datum.label";
const NUMERIC_X_AXIS = { labelExpr: TICK_LABEL_EXPRESSION, labelSeparation: 8 };

function formatNumber(value, digitCount = 4) {
  if (value == null) return "–";
  const rounded = Number(value.toPrecision(digitCount));
  const [mantissa, exponent] = rounded.toExponential().split("e").map(Number);
  const isPositional = -5 <= exponent && exponent < 9; // as in evidence/numbers.py
  const power = String(exponent).replace(/\d/g, (digit) => "⁰¹²³⁴⁵⁶⁷⁸⁹"[digit]).replace("-", "⁻");
  const positional = exponent >= 4 ? GROUPED_FORMAT.format(rounded) : String(rounded);
  return (isPositional ? positional : `${mantissa} × 10${power}`).replace(/^-/, "−");
}

// Format a position on an axis, or the value of a parameter.
export function formatTick(value) {
  if (typeof value === "number") return formatNumber(value, Number.isInteger(value) ? 15 : 6);
  return typeof value === "string" ? value : JSON.stringify(value);
}

function formatPercentage(value, digitCount = 4) {
  if (value == null) return formatNumber(value);
  const text = formatNumber(100 * value, digitCount);
  return `${text === "100" ? formatNumber(100 * value, 6) : text}%`;
}

// A series of shares is displayed in percent.
function isPercentage(series) {
  const label = series.kind === "heatmap" ? series.value_label : getValueLabel(series);
  return /\bshares?\b/i.test(label) && listValues(series).every((value) => value >= 0 && value <= 1);
}

// Return the function that formats a value of `series`.
export const selectFormatter = (series) => (isPercentage(series) ? formatPercentage : formatNumber);

export const buildAxisFormat = (isPercent) =>
  isPercent ? { format: "~%" } : { labelExpr: TICK_LABEL_EXPRESSION };

// An axis is shared by conditions and settings, so it is in percent only if all of `domain` is.
const buildValueAxisFormat = (series, [low, high]) =>
  buildAxisFormat(isPercentage(series) && low >= 0 && high <= 1);

export function formatInterval({ mean, low, high }, index, formatValue) {
  const text = formatValue(mean[index]);
  if (low?.[index] == null) return text;
  return `${text} (${formatValue(low[index])} to ${formatValue(high[index])})`;
}

export const getValueLabel = (series) => series.y_label || series.value_label || "value";

// Build an encoding channel. Its type is quantitative unless `overrides` sets another.
export const buildChannel = (field, title, overrides = {}) => ({
  field,
  type: "quantitative",
  title: title || null,
  ...overrides,
});

export const buildOrdinalChannel = (field, title, values, axis = {}) =>
  buildChannel(field, title, { type: "ordinal", scale: { domain: values.map(formatTick) }, axis });

// Return the angle at which `labels` fit side by side below a plot of `width` pixels.
export function computeLabelAngle(labels, width) {
  const maxLabelLength = Math.max(...labels.map((label) => String(label).length));
  return maxLabelLength * 6 * labels.length > width - 70 ? -30 : 0;
}

function computeDomain(values) {
  const definedValues = values.filter((value) => value != null);
  if (!definedValues.length) return [0, 1];
  const low = definedValues.reduce((a, b) => Math.min(a, b));
  const high = definedValues.reduce((a, b) => Math.max(a, b));
  return low < high ? [low, high] : [low - 0.5, high + 0.5];
}

function listValues(series) {
  if (series.kind === "heatmap") return series.grid.flat();
  return series.lines.flatMap((line) => [line.mean, line.low ?? [], line.high ?? []]).flat();
}

// Return the [low, high] that covers the values of all of `seriesList`.
export const computeValueDomain = (seriesList) => computeDomain(seriesList.flatMap(listValues));

const getCoordinate = (channel, tick) => (channel.type === "ordinal" ? formatTick(tick) : tick);

function buildPoints(series, x) {
  return series.lines.flatMap((line) =>
    series.x.map((tick, index) => ({
      x: getCoordinate(x, tick),
      line: line.label,
      mean: line.mean[index],
      low: line.low?.[index],
      high: line.high?.[index],
    })),
  );
}

function describePosition(series, lines, index) {
  const formatValue = selectFormatter(series);
  const estimates = lines
    .slice(0, MAX_READOUT_LINE_COUNT)
    .map((line) => `${line.label || getValueLabel(series)}: ${formatInterval(line, index, formatValue)}`);
  const omittedCount = lines.length - estimates.length;
  if (omittedCount) estimates.push(`and ${omittedCount} more in the table`);
  return [`${series.x_label || "x"}: ${formatTick(series.x[index])}`, ...estimates].join("\n");
}

// Return a cursor item for each position along `x`, which reads out all lines.
function buildColumnItems(series, x) {
  return series.x.map((tick, index) => ({
    x: getCoordinate(x, tick),
    describe: () => describePosition(series, series.lines, index),
  }));
}

function buildColorChannel(series, width) {
  const domain = series.lines.map((line) => line.label);
  const maxLabelLength = Math.max(...domain.map((label) => label.length));
  const columns = Math.max(1, Math.floor((width - 60) / (maxLabelLength * 6 + 36)));
  const legend = domain.length > 1 ? { title: null, columns, symbolOpacity: 1 } : null;
  const scale = domain.length > 8 ? { domain, scheme: "turbo" } : { domain };
  return { field: "line", type: "nominal", scale, legend };
}

function buildValueChannel(series, domain) {
  const scale = { domain, nice: true, zero: false };
  const title = series.y_label || series.value_label;
  const axis = { tickCount: 5, ...buildValueAxisFormat(series, domain) };
  return buildChannel("mean", title, { scale, axis });
}

// Build a dashed vertical rule and a label for each entry of `series.marks`.
function buildMarkLayers(series, x, [firstX, lastX] = [series.x[0], series.x.at(-1)]) {
  const values = Object.entries(series.marks).map(([label, position], index) => ({
    label,
    x: getCoordinate(x, position),
    top: -8 + 14 * (index % 3),
    isNearRightEdge: position > firstX + 0.6 * (lastX - firstX),
  }));
  if (!values.length) return [];
  const label = {
    type: "text",
    align: { expr: "datum.isNearRightEdge ? 'right' : 'left'" },
    dx: { expr: "datum.isNearRightEdge ? -4 : 4" },
    y: { expr: "datum.top" },
  };
  return [
    { data: { values }, mark: { type: "rule", strokeDash: [3, 3] }, encoding: { x } },
    { data: { values }, mark: label, encoding: { x, text: { field: "label" } } },
  ];
}

function buildCurvePlot(series, { domain, xDomain, width }) {
  const axis = series.x.every(Number.isInteger) ? { tickMinStep: 1 } : {};
  const scale = { nice: false, zero: false };
  const isNumeric = series.x.every((value) => typeof value === "number");
  if (isNumeric && xDomain) {
    scale.domain = computeDomain([...series.x, ...Object.values(series.marks), ...xDomain]);
  }
  const x = isNumeric
    ? buildChannel("x", series.x_label, { scale, axis: { ...axis, ...NUMERIC_X_AXIS } })
    : buildOrdinalChannel("x", series.x_label, series.x, { labelAngle: 0, labelOverlap: true });
  const y = buildValueChannel(series, domain);
  const color = buildColorChannel(series, width);
  const buildOpacityChannel = (selectedOpacity, unselectedOpacity) => ({
    condition: { param: "selected", value: selectedOpacity },
    value: unselectedOpacity,
  });
  const intervalEncoding = { x, y: { ...y, field: "low" }, y2: { field: "high" }, color };
  const layer = [
    { mark: "area", encoding: { ...intervalEncoding, opacity: buildOpacityChannel(0.16, 0.02) } },
    {
      params: [{ name: "selected", select: { type: "point", fields: ["line"] }, bind: "legend" }],
      mark: { type: "line", strokeWidth: 2, point: series.x.length <= 16 },
      encoding: { x, y, color, opacity: buildOpacityChannel(1, 0.12) },
    },
    ...buildMarkLayers(series, x),
  ];
  const items = buildColumnItems(series, x);
  if (x.type !== "ordinal") items.sort((a, b) => a.x - b.x);
  return { spec: { data: { values: buildPoints(series, x) }, layer }, items };
}

function buildBarPlot(series, { domain, width, getColor }) {
  const labelAngle = computeLabelAngle(series.x, width);
  const labelOverlap = series.x.length * 14 > width;
  const x = buildOrdinalChannel("x", series.x_label, series.x, { labelAngle, labelOverlap });
  const y = buildValueChannel(series, computeDomain([...domain, 0]));
  const color = buildColorChannel(series, width);
  const xOffset = { field: "line", scale: { domain: color.scale.domain } };
  const layer = [
    { mark: { type: "bar", opacity: 0.85 }, encoding: { x, xOffset, y, color } },
    {
      mark: { type: "rule", color: getColor("text") },
      encoding: { x, xOffset, y: { ...y, field: "low" }, y2: { field: "high" } },
    },
    ...buildMarkLayers(series, x),
  ];
  const spec = { data: { values: buildPoints(series, x) }, layer };
  return { spec, items: buildColumnItems(series, x) };
}

// Numeric axes show at most 10 tick labels. Categorical axes request all of them.
function buildHeatmapChannel(field, title, ticks) {
  const tickStep = typeof ticks[0] === "number" ? Math.ceil(ticks.length / 10) : 1;
  const values = ticks.filter((_, index) => index % tickStep === 0).map(formatTick);
  return buildOrdinalChannel(field, title, ticks, { values, labelAngle: 0, labelOverlap: true });
}

// Return the most significant digits at which every value fits in its cell, or undefined.
function findCellDigitCount(series, formatValue, width, height) {
  const values = listValues(series);
  const tickWidth = Math.min(160, 6 * Math.max(...series.y.map((y) => formatTick(y).length)));
  const cellWidth = (width - 40 - tickWidth) / series.x.length;
  if (values.length > MAX_LABELED_CELL_COUNT || (height - 100) / series.y.length < 13) return;
  return [3, 2].find((digitCount) =>
    values.every((value) => formatValue(value, digitCount).length * CHARACTER_WIDTH < cellWidth),
  );
}

function buildHeatmapPlot(series, { domain: [low, high], width, height }) {
  const formatValue = selectFormatter(series);
  const digitCount = findCellDigitCount(series, formatValue, width, height);
  const values = series.grid.flatMap((row, rowIndex) =>
    row.map((value, columnIndex) => ({
      x: formatTick(series.x[columnIndex]),
      y: formatTick(series.y[rowIndex]),
      value,
      label: digitCount && formatValue(value, digitCount),
    })),
  );
  const maxMagnitude = Math.max(-low, high);
  const isDiverging = Math.min(-low, high) > 0.02 * maxMagnitude;
  const scale = isDiverging
    ? { domain: [-maxMagnitude, maxMagnitude], scheme: "redblue", reverse: true }
    : { domain: [low, high], scheme: "viridis" };
  const x = buildHeatmapChannel("x", series.x_label, series.x);
  const y = buildHeatmapChannel("y", series.y_label, series.y);
  y.scale.reverse = typeof series.y[0] === "number";
  const legend = digitCount
    ? { orient: "bottom", offset: 8, gradientThickness: 8 }
    : { orient: "right", titleOrient: "right", gradientThickness: 10 };
  Object.assign(legend, buildValueAxisFormat(series, [low, high]));
  const color = buildChannel("value", series.value_label, { scale, legend });
  // An outline in the cell's own color covers the seams that antialiasing leaves between cells.
  const stroke = { expr: "scale('color', datum.value)" };
  const layer = [{ mark: { type: "rect", stroke, strokeWidth: 1 }, encoding: { x, y, color } }];
  if (digitCount) {
    // At a luminance of 0.179, black and white have the same contrast.
    const expr = "luminance(scale('color', datum.value)) > 0.179 ? 'black' : 'white'";
    layer.push({
      transform: [{ filter: "isValid(datum.value)" }],
      mark: { type: "text", color: { expr } },
      encoding: { x, y, text: { field: "label" } },
    });
  }
  const items = values.map((cell) => ({
    x: cell.x,
    y: cell.y,
    describe: () =>
      `${series.value_label || "value"}: ${formatValue(cell.value)}\n` +
      `${series.x_label || "x"}: ${cell.x}\n${series.y_label || "y"}: ${cell.y}`,
  }));
  return { spec: { data: { values }, layer: [...layer, ...buildMarkLayers(series, x)] }, items };
}

function buildScatterPlot(series, { domain, xDomain = [], comparedSeries, width }) {
  const xRange = computeDomain(comparedSeries.flatMap((other) => other.x).concat(xDomain));
  const scale = { domain: xRange, nice: true, zero: false };
  const x = buildChannel("x", series.x_label, { scale, axis: NUMERIC_X_AXIS });
  const y = buildValueChannel(series, domain);
  const values = buildPoints(series, x);
  const isDense = values.length > 300;
  const mark = { type: "point", filled: true, size: isDense ? 16 : 40, opacity: isDense ? 0.4 : 0.7 };
  const color = buildColorChannel(series, width);
  const shape = { field: "line", scale: { domain: color.scale.domain }, legend: color.legend };
  const layer = [{ mark, encoding: { x, y, color, shape } }, ...buildMarkLayers(series, x, xRange)];
  const items = series.lines
    .flatMap((line) =>
      series.x.map((tick, index) => ({
        x: tick,
        y: line.mean[index],
        describe: () => describePosition(series, [line], index),
      })),
    )
    .filter((item) => item.y != null)
    .sort((a, b) => a.x - b.x || a.y - b.y);
  return { spec: { data: { values }, layer }, items };
}

const PLOT_BUILDERS = {
  curve: buildCurvePlot,
  bars: buildBarPlot,
  heatmap: buildHeatmapPlot,
  scatter: buildScatterPlot,
};

// Return the series at `seriesIndex` in condition `arm` of `result`, and those that share its scale.
export function findSeries(result, { arm, series: seriesIndex }) {
  const conditions = [result?.main, ...(result?.controls ?? [])];
  const series = conditions[arm]?.series[seriesIndex];
  const isComparable = (other) => series && other?.title === series.title && other.kind === series.kind;
  const comparedSeries = conditions.flatMap((item) => item?.series.filter(isComparable) ?? []);
  return { series, comparedSeries };
}

// Return {spec, items}. See `renderPlot` for the options.
export function buildSeriesPlot(series, comparedSeries, options, style) {
  const values = comparedSeries.flatMap(listValues).concat(options.domain ?? []);
  // A constant share keeps the scale from 0 to 1, which padding would exceed.
  const isConstantShare = isPercentage(series) && values.every((value) => value === values[0]);
  const domain = isConstantShare ? [0, 1] : computeDomain(values);
  const scales = { domain, xDomain: options.xDomain ?? undefined };
  return PLOT_BUILDERS[series.kind](series, { ...style, ...scales, comparedSeries });
}
