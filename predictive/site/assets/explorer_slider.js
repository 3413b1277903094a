// One parameter's slider, with its stops, its value and, on the development server, an input field.
import { createElement } from "./dom.js";
import { SettingSpace } from "./explorer_space.js";

const KEY_DIRECTIONS = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1 };

export class Slider {
  #space;
  #axisIndex;
  #elements;
  #texts;
  #setting; // the one that the slider displays
  #dragOrigin = null; // the setting when the pointer went down, which fixes the stops

  // `onMove` receives each new setting, `onCommit` is called at the end of a gesture, and
  // `onInvalid` receives a sentence about a typed value.
  constructor(row, space, axisIndex, { onMove, onCommit, onInvalid }) {
    [this.#space, this.#axisIndex] = [space, axisIndex];
    const axis = space.axes[axisIndex];
    const [range, field] = row.querySelectorAll("input");
    const [stops, value] = row.querySelectorAll(".explorer-stops, .explorer-value");
    this.#elements = { range, field, stops, value };
    this.#texts = new Map(axis.texts);
    // The default may lie outside the declared range, and the slider still passes through it.
    const ends = [axis.low, axis.high, space.defaultPoint.setting[axisIndex]];
    const step = axis.isInteger ? 1 : "any";
    Object.assign(range, { min: Math.min(...ends), max: Math.max(...ends), step });

    const moveTo = (target, direction) => {
      const origin = this.#dragOrigin ?? this.#setting;
      const stopValues = space.listStops(origin, axisIndex);
      const stop = SettingSpace.selectStop(stopValues, target, this.#value, direction);
      if (stop === this.#value) range.value = stop;
      else onMove(space.moveSetting(origin, axisIndex, stop));
    };
    let releaseTimer;
    range.addEventListener("pointerdown", () => {
      clearTimeout(releaseTimer);
      this.#dragOrigin = this.#setting;
    });
    // A touch drag continues after `pointercancel`, so the end of the touch is what counts.
    for (const type of ["mouseup", "touchend", "touchcancel", "blur"]) {
      range.addEventListener(type, () => {
        // Firefox sends a last `input` after `mouseup`, which must not count as a further step.
        clearTimeout(releaseTimer);
        releaseTimer = setTimeout(() => {
          if (this.#dragOrigin) onCommit();
          this.#dragOrigin = null;
        });
      });
    }
    range.addEventListener("input", () => {
      const target = range.valueAsNumber;
      moveTo(target, this.#dragOrigin ? 0 : Math.sign(target - this.#value));
      if (!this.#dragOrigin) onCommit();
    });
    range.addEventListener("keydown", (event) => {
      if (!(event.key in KEY_DIRECTIONS) || event.altKey || event.metaKey) return;
      event.preventDefault();
      moveTo(this.#value, KEY_DIRECTIONS[event.key]);
      onCommit();
    });

    if (!field || !space.isLive) return;
    Object.assign(field, { hidden: false, min: range.min, max: range.max, step });
    value.hidden = true;
    const submitField = () => {
      const typed = space.parseValue(axisIndex, field.value);
      if (typed === this.#value) return;
      if (typed === undefined) {
        field.value = this.#value;
        return onInvalid(`${axis.label} must be ${space.describeValues(axisIndex)}.`);
      }
      onMove(this.#setting.with(axisIndex, typed));
      onCommit();
    };
    field.addEventListener("change", submitField);
    field.addEventListener("keydown", (event) => event.key === "Enter" && submitField());
  }

  get #value() {
    return this.#setting[this.#axisIndex];
  }

  get #text() {
    return this.#texts.get(this.#value) ?? String(this.#value);
  }

  showSetting(setting) {
    this.#setting = setting;
    const { range, field, stops, value } = this.#elements;
    range.value = this.#value;
    range.ariaValueText = value.textContent = value.title = this.#text;
    if (field) field.value = this.#value;

    // A mark for each stored point on this slider's line, and one for the default value.
    const createMark = (position, attributes) => {
      const fraction = (position - range.min) / (range.max - range.min || 1);
      return createElement("i", { ...attributes, style: `left:${100 * fraction}%` });
    };
    const axisIndex = this.#axisIndex;
    stops.replaceChildren(
      createMark(this.#space.defaultPoint.setting[axisIndex], { class: "is-default" }),
      ...this.#space
        .listLinePoints(this.#dragOrigin ?? setting, axisIndex)
        .map((point) => createMark(point.setting[axisIndex], { "data-v": point.verdict })),
    );
  }
}
