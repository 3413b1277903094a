// A cursor that reads out the values of a plot, moved by mouse, touch or keyboard.
//
// An item is {x, y, describe(), createEvent()}, with `x` and `y` in data units. One without `y`
// spans the plot's height. One with `createEvent` can be activated by a click or Enter. The first
// tap only reads it, and a second activates it.
import { createElement } from "./dom.js";

const MAX_ACTIVATION_DISTANCE = 32; // in pixels

// Return the index of the last of `values` with the lowest finite cost, or -1.
function findMinimumIndex(values, computeCost) {
  let [bestIndex, bestCost] = [-1, Number.MAX_VALUE];
  for (const [index, value] of values.entries()) {
    const cost = computeCost(value);
    if (cost <= bestCost) [bestIndex, bestCost] = [index, cost];
  }
  return bestIndex;
}

const computeDistance = (position, x, y) => Math.hypot(position.x - x, (position.y ?? y) - y);

export class PlotCursor {
  #container;
  #marker = createElement("i", { class: "plot-marker", hidden: "" });
  #readout = createElement("div", { class: "plot-readout", role: "status" });
  #items = [];
  #projection;
  #cachedPositions;
  #index = -1;

  constructor(container) {
    this.#container = container;
    container.after(this.#marker, this.#readout);
    container.tabIndex = 0;
    container.role = "application";
    container.ariaRoleDescription = "plot";
    container.ariaDescription = "The arrow keys read its values.";
    const followPointer = (event) => this.#selectIndex(this.#findNearest(event).index);
    let isFirstTap = false;
    container.addEventListener("pointerdown", (event) => {
      const previousIndex = this.#index;
      followPointer(event);
      isFirstTap = event.pointerType === "touch" && this.#index !== previousIndex;
    });
    container.addEventListener("pointermove", followPointer);
    container.addEventListener("pointerleave", ({ pointerType }) => {
      if (pointerType === "mouse") this.#selectIndex(-1);
    });
    container.addEventListener("pointercancel", () => this.#selectIndex(-1));
    container.addEventListener("click", (event) => {
      const { index, distance } = this.#findNearest(event);
      if (distance <= MAX_ACTIVATION_DISTANCE && !isFirstTap) this.#activateItem(index);
    });
    container.addEventListener("focus", () => {
      if (this.#index < 0 && container.matches(":focus-visible")) this.#selectIndex(0);
    });
    container.addEventListener("blur", () => this.#selectIndex(-1));
    container.addEventListener("keydown", (event) => this.#handleKey(event));
    const clearIfOutside = ({ target }) => container.contains(target) || this.#selectIndex(-1);
    document.addEventListener("pointerdown", clearIfOutside);
  }

  setItems(items, projection) {
    [this.#items, this.#projection, this.#cachedPositions] = [items, projection, null];
    this.#index = Math.min(this.#index, items.length - 1);
    this.#render();
  }

  get #positions() {
    this.#cachedPositions ??= this.#items.map(({ x, y }) => ({
      x: this.#projection.projectX(x),
      y: y == null ? null : this.#projection.projectY(y),
    }));
    return this.#cachedPositions;
  }

  #findNearest({ clientX, clientY }) {
    const { left, top } = this.#container.getBoundingClientRect();
    const measure = (position) => computeDistance(position, clientX - left, clientY - top);
    const index = findMinimumIndex(this.#positions, measure);
    return { index, distance: index < 0 ? Infinity : measure(this.#positions[index]) };
  }

  // Return the nearest item above (`direction` is -1) or below (1), preferring the same column.
  #findVerticalNeighbor(direction) {
    const { x, y } = this.#positions[Math.max(0, this.#index)];
    if (y == null) return undefined;
    const index = findMinimumIndex(this.#positions, (other) =>
      (other.y - y) * direction > 0 ? Math.hypot(3 * (other.x - x), other.y - y) : Infinity,
    );
    return index < 0 ? this.#index : index;
  }

  #handleKey(event) {
    if (event.altKey || event.ctrlKey || event.metaKey || !this.#items.length) return;
    if (event.key === "Escape") return this.#selectIndex(-1);
    if (event.key === "Enter") return this.#activateItem(this.#index);
    const lastIndex = this.#items.length - 1;
    const pageSize = Math.ceil(this.#items.length / 10);
    const index = {
      ArrowLeft: () => this.#index - 1,
      ArrowRight: () => this.#index + 1,
      ArrowUp: () => this.#findVerticalNeighbor(-1),
      ArrowDown: () => this.#findVerticalNeighbor(1),
      PageUp: () => this.#index - pageSize,
      PageDown: () => this.#index + pageSize,
      Home: () => 0,
      End: () => lastIndex,
    }[event.key]?.();
    if (index === undefined) return;
    event.preventDefault();
    this.#selectIndex(Math.max(0, Math.min(index, lastIndex)));
  }

  #activateItem(index) {
    const event = this.#items[index]?.createEvent?.();
    if (event) this.#container.dispatchEvent(event);
  }

  #selectIndex(index) {
    index = Math.min(index, this.#items.length - 1);
    if (index === this.#index) return;
    this.#index = index;
    this.#render();
  }

  #render() {
    const [container, marker, readout] = [this.#container, this.#marker, this.#readout];
    const item = this.#items[this.#index];
    marker.hidden = !item;
    readout.textContent = item?.describe() ?? "";
    if (!item) return;
    const { x, y } = this.#positions[this.#index];
    const { offsetTop, clientWidth, clientHeight } = container;
    marker.classList.toggle("is-rule", y == null);
    marker.style.left = `${x}px`;
    marker.style.top = `${offsetTop + (y ?? this.#projection.top)}px`;
    marker.style.height = y == null ? `${this.#projection.height}px` : "";
    // The readout is in the corner opposite to the item, so that a finger covers neither.
    const isItemInTopHalf = y != null && y < clientHeight / 2;
    const top = isItemInTopHalf ? Math.max(y + 20, clientHeight - readout.offsetHeight) : 0;
    readout.style.top = `${offsetTop + top}px`;
    readout.classList.toggle("is-right", x < clientWidth / 2);
  }
}
