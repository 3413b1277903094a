// The settings that the explorer's sliders can reach, and their form in the URL. A setting is an
// array with a number for each axis: the value, or the index of a listed value.

const LIVE_STEP_COUNT = 100;
const MAX_INTEGER_STOP_COUNT = 1000;
const DECIMAL_PATTERN = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;

export const isSameSetting = (a, b) => a.every((value, index) => value === b[index]);

const findNearest = (items, getDistance) =>
  items.reduce((best, item) => (getDistance(item) < getDistance(best) ? item : best));

// Return the round values of `axis`, which a slider offers if the server can run them.
function listRoundValues({ low, high, isInteger }) {
  const minStep = (high - low) / LIVE_STEP_COUNT;
  const magnitude = 10 ** Math.floor(Math.log10(minStep));
  const roundStep = [1, 2, 5, 10].map((factor) => factor * magnitude).find((x) => x >= minStep);
  const step = isInteger && high - low <= MAX_INTEGER_STOP_COUNT ? 1 : roundStep;
  const multiples = Array.from({ length: Math.floor((high - low) / step) + 1 }, (_, index) =>
    Number(((Math.ceil(low / step) + index) * step).toPrecision(15)),
  );
  return [low, high, ...multiples.filter((value) => low <= value && value <= high)];
}

export class SettingSpace {
  #pointsByKey;

  // If `isLive`, every declared value can be reached, and not just the stored points.
  constructor({ axes, defaultPoint, points }, isLive) {
    Object.assign(this, { axes, defaultPoint, isLive });
    this.#pointsByKey = new Map([...points, defaultPoint].map((p) => [String(p.setting), p]));
    this.points = [...this.#pointsByKey.values()];
  }

  findPoint(setting) {
    return this.#pointsByKey.get(String(setting));
  }

  // Return the stored points that differ from `setting` along axis `axisIndex` alone.
  listLinePoints(setting, axisIndex) {
    const isOnLine = (point) => point.setting.every((x, i) => i === axisIndex || x === setting[i]);
    return this.points.filter(isOnLine);
  }

  // Return the sorted values at which the slider of axis `axisIndex` stops, starting at `setting`.
  listStops(setting, axisIndex) {
    const values = [setting, this.defaultPoint.setting]
      .flatMap((origin) => this.listLinePoints(origin, axisIndex))
      .map((point) => point.setting[axisIndex]);
    if (this.isLive) values.push(setting[axisIndex], ...listRoundValues(this.axes[axisIndex]));
    return [...new Set(values)].sort((a, b) => a - b);
  }

  // Return `setting` with `value` on axis `axisIndex`. If that is not stored and cannot be run,
  // the other axes move to the nearest stored point.
  moveSetting(setting, axisIndex, value) {
    const target = setting.with(axisIndex, value);
    if (this.isLive) return target;
    return this.findNearestSetting(target, (point) => point.setting[axisIndex] === value);
  }

  findNearestSetting(target, isCandidate = () => true) {
    const getOffset = (value, index) => {
      const { low, high, keys } = this.axes[index];
      const offset = value - target[index];
      return keys ? Math.sign(offset) : offset / (high - low);
    };
    const getDistance = (point) => Math.hypot(...point.setting.map(getOffset));
    return findNearest(this.points.filter(isCandidate), getDistance).setting;
  }

  // Return the stop nearest to `value`. A nonzero `direction` excludes the stops that are not on
  // that side of `current`, so that a small step from the keyboard or a screen reader moves.
  static selectStop(stops, value, current, direction) {
    const candidates = stops.filter((stop) => !direction || (stop - current) * direction > 0);
    return candidates.length ? findNearest(candidates, (stop) => Math.abs(stop - value)) : current;
  }

  // Return the text of each parameter that differs from the default, as Python parses it.
  serializeSetting(setting) {
    const entries = this.axes.map(({ name, keys }, index) => [
      name,
      keys ? keys[setting[index]] : String(setting[index]),
    ]);
    return entries.filter((_, index) => setting[index] !== this.defaultPoint.setting[index]);
  }

  // Return the value that `text` spells on axis `axisIndex`, or undefined if it is not declared.
  parseValue(axisIndex, text) {
    const { low, high, isInteger, keys } = this.axes[axisIndex];
    const number = DECIMAL_PATTERN.test(text.trim()) ? Number(text) + 0 : NaN;
    if (keys) {
      return [
        (key) => key === text,
        (key) => key.toLowerCase() === text.trim().toLowerCase().replace(/^none$/, "null"),
        (key) => DECIMAL_PATTERN.test(key) && Number(key) === number,
      ]
        .map((matches) => keys.findIndex(matches))
        .find((found) => found >= 0);
    }
    const isDeclared = low <= number && number <= high && (!isInteger || Number.isInteger(number));
    return isDeclared || number === this.defaultPoint.setting[axisIndex] ? number : undefined;
  }

  describeValues(axisIndex) {
    const { low, high, isInteger, keys } = this.axes[axisIndex];
    if (keys) return `one of ${keys.slice(0, 12).join(", ")}${keys.length > 12 ? ", …" : ""}`;
    return `a ${isInteger ? "whole " : ""}number from ${low} to ${high}`;
  }

  // Return the setting in `query`, and a sentence for each invalid value, which gets its default.
  parseQuery(query) {
    const problems = [];
    const setting = this.axes.map(({ name }, index) => {
      const value = query.has(name) ? this.parseValue(index, query.get(name)) : undefined;
      if (query.has(name) && value === undefined) {
        problems.push(
          `The address sets ${name} to “${query.get(name).slice(0, 40)}”, which is ignored: ` +
            `it must be ${this.describeValues(index)}.`,
        );
      }
      return value ?? this.defaultPoint.setting[index];
    });
    return { setting, problems };
  }
}
