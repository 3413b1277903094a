// Builds Vega-Lite specifications for a sweep: a measure against one parameter, or a map of
// verdicts over two parameters.
import {
  buildAxisFormat,
  buildChannel,
  buildOrdinalChannel,
  computeLabelAngle,
  formatTick,
} from "./series.js";

const CELLS_PER_AXIS = 48;
const CROSS_PATH = "M-1,-.6L-.6,-1L0,-.4L.6,-1L1,-.6L.4,0L1,.6L.6,1L0,.4L-.6,1L-1,.6L-.4,0Z";
const VERDICT_SYMBOLS = {
  supported: { label: "holds", shape: "circle" },
  unsupported: { label: "does not hold", shape: CROSS_PATH },
  inconclusive: { label: "inconclusive", shape: "triangle-up" },
  error: { label: "error", shape: "square" },
};

const isDiscrete = (axis) => axis.values != null;
// Return the position of `value` on an axis that `label` describes. `label.ticks` has a
// [value, text] for each listed value.
function getCoordinate({ ticks }, value) {
  return ticks ? ticks.find(([tick]) => formatTick(tick) === formatTick(value))?.[1] : value;
}

function buildParameterChannel(field, parameterName, sweep, labels, width) {
  const axis = sweep.axes[parameterName];
  const label = labels[parameterName];
  if (label.ticks) {
    const values = [...new Set(label.ticks.map(([, text]) => text))];
    const labelAngle = field === "x" ? computeLabelAngle(values, width) : 0;
    const channel = buildOrdinalChannel(field, label.title, values, { labelAngle });
    channel.scale.reverse = field === "y"; // an ordinal y axis runs downward by default
    return channel;
  }
  const defaultValue = sweep.defaults[parameterName];
  const bounds = [axis.low, axis.high, defaultValue].filter((value) => typeof value === "number");
  const domain = [Math.min(...bounds), Math.max(...bounds)];
  const tickOptions = { tickCount: 6, ...(axis.integer && { tickMinStep: 1 }) };
  return buildChannel(field, label.title, {
    scale: { domain, nice: false, zero: false, padding: 14 },
    axis: { grid: false, ...tickOptions, ...buildAxisFormat(label.percent) },
  });
}

function buildMeasureChannel(label) {
  const scale = { zero: false, nice: false, padding: 28 };
  const axis = { tickCount: 5, ...buildAxisFormat(label.percent) };
  return buildChannel("y", label.title, { scale, axis });
}

// Read out the row of `table` for the point at `index`.
function describePoint(table, index) {
  const headings = table.tHead.rows[0].cells;
  const lines = [...table.querySelector(`[data-index="${index}"]`).cells].map(
    (cell, column) => `${headings[column].textContent}: ${cell.textContent}`,
  );
  return lines.join("\n");
}

function buildVerdictChannels(sweep, getColor) {
  const verdicts = Object.keys(VERDICT_SYMBOLS).filter((verdict) =>
    sweep.points.some((point) => point.verdict === verdict),
  );
  const symbols = verdicts.map((verdict) => VERDICT_SYMBOLS[verdict]);
  const domain = symbols.map(({ label }) => label);
  const buildNominalChannel = (range) =>
    buildChannel("verdictLabel", null, { type: "nominal", scale: { domain, range } });
  return {
    color: buildNominalChannel(verdicts.map(getColor)),
    shape: buildNominalChannel(symbols.map(({ shape }) => shape)),
  };
}

// Build a ring around the defaults, labeled above, and around the counterexample, labeled below.
function buildHighlightLayers({ result, sweep }, getPosition, encoding, getColor) {
  const { domain } = encoding.x.scale;
  const isNonDefault = ([name, value]) => formatTick(value) !== formatTick(sweep.defaults[name]);
  const hasDistinctCounterexample = Object.entries(sweep.counterexample ?? {}).some(isNonDefault);
  const counterexample = hasDistinctCounterexample && sweep.counterexample;
  const failureText = result.verdict === "supported" ? "stops holding" : "fails";
  const highlights = [
    { text: "defaults", params: sweep.defaults, color: getColor("text"), dy: -17 },
    { text: failureText, params: counterexample, color: getColor("unsupported"), dy: 18 },
  ];
  return highlights.flatMap(({ text, params, color, dy }) => {
    const position = params && getPosition(params);
    if (position?.y == null) return [];
    const relativeX =
      typeof position.x === "number" ? (position.x - domain[0]) / (domain[1] - domain[0]) : 0.5;
    const align = relativeX < 0.1 ? "left" : relativeX > 0.9 ? "right" : "center";
    const label = { type: "text", text, dy, align, fontWeight: 600 };
    const labelOutline = { ...label, stroke: getColor("page"), strokeWidth: 3 };
    const ring = { type: "point", fill: null, size: 340, strokeWidth: 2, opacity: 1, color };
    const marks = [ring, labelOutline, { ...label, color }];
    return marks.map((mark) => ({ data: { values: [position] }, mark, encoding }));
  });
}

// Shade each grid cell by the verdict of the nearest of `points`. Adjacent cells of a row that have
// the same verdict are merged into one rectangle.
function buildNearestVerdictLayer(points, x, y, color) {
  const [[left, right], [bottom, top]] = [x.scale.domain, y.scale.domain];
  const cellWidth = (right - left) / CELLS_PER_AXIS;
  const cellHeight = (top - bottom) / CELLS_PER_AXIS;
  const rectangles = [];
  for (let row = 0; row < CELLS_PER_AXIS; row++) {
    for (let column = 0; column < CELLS_PER_AXIS; column++) {
      const computeSquaredDistance = (point) =>
        ((point.x - left) / cellWidth - column - 0.5) ** 2 +
        ((point.y - bottom) / cellHeight - row - 0.5) ** 2;
      const { verdictLabel } = points.reduce((nearest, point) =>
        computeSquaredDistance(point) < computeSquaredDistance(nearest) ? point : nearest,
      );
      if (column === 0 || rectangles.at(-1).verdictLabel !== verdictLabel) {
        rectangles.push({
          x: left + column * cellWidth,
          y: bottom + row * cellHeight,
          y2: bottom + (row + 1) * cellHeight,
          verdictLabel,
        });
      }
      rectangles.at(-1).x2 = left + (column + 1) * cellWidth;
    }
  }
  const encoding = { x, y, x2: { field: "x2" }, y2: { field: "y2" }, color };
  return { data: { values: rectangles }, mark: { type: "rect", fillOpacity: 0.14 }, encoding };
}

// Build the band of `region`. A published number has the band of its tolerance, or else a line.
function buildPredictedRegionLayers({ low, high, published }, y, getColor) {
  if (published) {
    if (published.shape.length) return [];
    const [value] = published.cells;
    const encoding = { y: { datum: value, title: y.title } };
    if (!published.tolerance) return [{ data: { values: [{}] }, mark: "rule", encoding }];
    [low, high] = [value - published.tolerance, value + published.tolerance];
  }
  const y2 = low == null ? { value: "height" } : high == null ? { value: 0 } : { datum: high };
  const encoding = { y: { datum: low ?? high, title: y.title }, y2 };
  return [{ data: { values: [{}] }, mark: { type: "rect", color: getColor("region") }, encoding }];
}

// Build a rule from each estimate to each end of its interval. An unbounded end reaches the edge.
function buildIntervalLayers(values, x, y) {
  return Object.entries({ low: "height", high: 0 }).flatMap(([end, edge]) => {
    const isUnbounded = (point) => point[end] === null && (point.low ?? point.high) !== null;
    const mark = { type: "rule", opacity: 0.6 };
    return [
      {
        data: { values: values.filter((point) => point[end] != null) },
        mark,
        encoding: { x, y: { ...y, field: end }, y2: { field: "y" } },
      },
      {
        data: { values: values.filter(isUnbounded) },
        mark: { ...mark, strokeDash: [3, 3] },
        encoding: { x, y, y2: { value: edge } },
      },
    ].filter((layer) => layer.data.values.length);
  });
}

// Return the items of the cursor for `values`, in reading order. Activating one reports its point.
function buildCursorItems(values, sweep, table, x, y) {
  const getRank = (channel, value) =>
    channel.type === "ordinal" ? channel.scale.domain.indexOf(value) : value;
  const compareBy = (channel, a, b) =>
    getRank(channel, a[channel.field]) - getRank(channel, b[channel.field]);
  const [major, minor] = y.type === "ordinal" ? [y, x] : [x, y];
  return values
    .toSorted((a, b) => compareBy(major, a, b) || compareBy(minor, a, b))
    .map(({ x, y, index }) => {
      const detail = { index, point: sweep.points[index] };
      return {
        x,
        y,
        describe: () => describePoint(table, index),
        createEvent: () => new CustomEvent("sweeppointselect", { bubbles: true, detail }),
      };
    });
}

// Return {spec, items}. `options` has the `axes`, the `measure` if there is one axis, their `labels`,
// the `table` of the points, and optionally the `selectedParams` to mark.
export function buildSweepPlot({ result, sweep }, options, style) {
  const { axes: [xName, yName], measure, labels, table, selectedParams } = options;
  const { getColor, width } = style;
  const x = buildParameterChannel("x", xName, sweep, labels, width);
  const y = yName
    ? buildParameterChannel("y", yName, sweep, labels)
    : buildMeasureChannel(labels[measure]);
  const findPoint = (params) =>
    sweep.points.find((point) => formatTick(point.params[xName]) === formatTick(params[xName]));
  const getPosition = (params, point = findPoint(params)) => ({
    x: getCoordinate(labels[xName], params[xName]),
    y: yName ? getCoordinate(labels[yName], params[yName]) : point?.measures[measure]?.estimate,
  });
  // Points overlap when many parameters are projected onto two, so draw highlighted points last.
  const isHighlighted = (point) =>
    [sweep.defaults, sweep.counterexample].some(
      (params) => params && formatTick(params) === formatTick(point.params),
    );
  const values = sweep.points
    .map((point, index) => ({
      ...point.measures[measure],
      ...getPosition(point.params, point),
      index,
      isHighlighted: isHighlighted(point),
      verdictLabel: VERDICT_SYMBOLS[point.verdict].label,
    }))
    .sort((a, b) => a.isHighlighted - b.isHighlighted);
  const verdictChannels = buildVerdictChannels(sweep, getColor);
  const backgroundLayers = [];
  if (!yName) {
    backgroundLayers.push(
      ...buildPredictedRegionLayers(result.declaration.predicts[measure], y, getColor),
      ...buildIntervalLayers(values, x, y),
    );
  } else if (Object.keys(sweep.axes).length === 2 && !Object.values(sweep.axes).some(isDiscrete)) {
    backgroundLayers.push(buildNearestVerdictLayer(values, x, y, verdictChannels.color));
  }
  const pointMark = { type: "point", filled: true, size: 90, opacity: 0.9 };
  const selection = selectedParams ? [getPosition({ ...sweep.defaults, ...selectedParams })] : [];
  const selectionStyle = { color: getColor("link"), strokeWidth: 2.5, opacity: 1, clip: true };
  const layer = [
    ...backgroundLayers,
    { mark: pointMark, encoding: { x, y, ...verdictChannels } },
    ...buildHighlightLayers({ result, sweep }, getPosition, { x, y }, getColor),
    {
      data: { values: selection },
      // With one axis, a setting between the points has no value of the measure.
      mark: { type: yName ? "point" : "rule", ...(yName && { size: 520 }), ...selectionStyle },
      encoding: yName ? { x, y } : { x },
    },
  ];
  return { spec: { data: { values }, layer }, items: buildCursorItems(values, sweep, table, x, y) };
}
