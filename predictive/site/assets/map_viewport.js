// Pans and zooms the argument map. The viewport scrolls natively, so touch and wheel gestures behave
// as elsewhere on the page. On a touch screen it is as tall as the drawing, and the page scrolls.

const MIN_ZOOM = 0.05;
const MAX_ZOOM = 2;
const MIN_LEGIBLE_ZOOM = 0.4; // below this, colors and lines are made stronger
const DRAG_THRESHOLD = 5; // in pixels
const REVEAL_MARGIN = 28;

// Return the distance to scroll so that [start, end] is within [low, high], or starts there.
const computeOverflow = (start, end, low, high) => Math.min(start - low, Math.max(0, end - high));

function getCenter(element) {
  const { left, top, width, height } = element.getBoundingClientRect();
  return { x: left + width / 2, y: top + height / 2 };
}

export class Viewport {
  #element;
  #canvas;
  #panel;
  #size = { width: 1, height: 1 };
  #zoom = 1;

  // `panel` may cover the bottom of `element`.
  constructor(element, panel) {
    [this.#element, this.#panel] = [element, panel];
    this.#canvas = element.querySelector(".map-canvas");
    element.addEventListener("pointerdown", (event) => this.#startDrag(event));
    const zoomByWheel = (event) => {
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      const delta = Math.max(-25, Math.min(event.deltaY, 25));
      this.zoomBy(Math.exp(-delta / 100), { x: event.clientX, y: event.clientY });
    };
    element.addEventListener("wheel", zoomByWheel, { passive: false });
  }

  // Call `draw`, which returns the new size, and keep the item that `getAnchor` returns in place.
  redraw(draw, getAnchor) {
    const oldAnchor = getAnchor();
    const before = oldAnchor && getCenter(oldAnchor);
    this.#size = draw();
    this.#applyZoom(this.#zoom);
    const newAnchor = getAnchor();
    if (!before || !newAnchor) return;
    const after = getCenter(newAnchor);
    this.#scrollBy(after.x - before.x, after.y - before.y);
  }

  zoomBy(factor, point) {
    const bounds = this.#getVisibleBounds();
    point ??= { x: (bounds.left + bounds.right) / 2, y: (bounds.top + bounds.bottom) / 2 };
    const [before, oldZoom] = [this.#canvas.getBoundingClientRect(), this.#zoom];
    this.#applyZoom(oldZoom * factor);
    const [after, ratio] = [this.#canvas.getBoundingClientRect(), this.#zoom / oldZoom];
    const deltaY = after.top + (point.y - before.top) * ratio - point.y;
    // The page stays in place, since the zoom buttons are on it.
    this.#element.scrollBy(after.left + (point.x - before.left) * ratio - point.x, deltaY);
  }

  // Show the whole drawing, unless that needs a zoom below `minZoom`.
  fit(minZoom = MIN_ZOOM) {
    const { clientWidth, clientHeight } = this.#element;
    const height = this.isScrolledByPage ? 0.75 * innerHeight : clientHeight;
    const zoom = Math.min(1, clientWidth / this.#size.width, height / this.#size.height);
    this.#applyZoom(Math.max(minZoom, zoom));
  }

  centerOn(element) {
    const [target, center] = [getCenter(element), getCenter(this.#element)];
    this.#element.scrollBy(target.x - center.x, target.y - center.y);
    this.reveal([element]);
  }

  // Scroll as little as possible to show each of `elements` in turn, so the last has priority.
  reveal(elements) {
    for (const element of elements) {
      const { left, right, top, bottom } = element.getBoundingClientRect();
      const bounds = this.#getVisibleBounds();
      const isPage = this.isScrolledByPage;
      const [low, high] = isPage ? [0, bounds.pageBottom] : [bounds.top, bounds.bottom];
      this.#scrollBy(
        computeOverflow(left, right, bounds.left + REVEAL_MARGIN, bounds.right - REVEAL_MARGIN),
        computeOverflow(top, bottom, low + REVEAL_MARGIN * (isPage ? 2 : 0.5), high - REVEAL_MARGIN / 2),
      );
    }
  }

  get isScrolledByPage() {
    return getComputedStyle(this.#element).overflowY === "hidden";
  }

  #getVisibleBounds() {
    const { left, right, top, bottom } = this.#element.getBoundingClientRect();
    const panelBounds = this.#panel.getBoundingClientRect();
    const isCovered = panelBounds.height && panelBounds.left < right - 8;
    const pageBottom = innerHeight - (isCovered ? panelBounds.height : 0);
    return { left, right, top: Math.max(top, 0), bottom: Math.min(bottom, pageBottom), pageBottom };
  }

  #applyZoom(zoom) {
    this.#zoom = Math.max(MIN_ZOOM, Math.min(zoom, MAX_ZOOM));
    this.#canvas.classList.toggle("is-overview", this.#zoom < MIN_LEGIBLE_ZOOM);
    const { width, height } = this.#size;
    const toPixels = (scale) => ({ width: `${width * scale}px`, height: `${height * scale}px` });
    Object.assign(this.#canvas.style, toPixels(1), { scale: String(this.#zoom) });
    Object.assign(this.#canvas.parentElement.style, toPixels(this.#zoom));
  }

  #scrollBy(x, y) {
    const isPage = this.isScrolledByPage;
    this.#element.scrollBy(x, isPage ? 0 : y);
    if (isPage) scrollBy({ top: y, behavior: "instant" });
  }

  #startDrag(start) {
    if (start.pointerType !== "mouse" || start.button !== 0) return;
    if (start.target === this.#element && start.offsetX >= this.#element.clientWidth) return;
    if (start.target === this.#element && start.offsetY >= this.#element.clientHeight) return;
    const controller = new AbortController();
    const options = { signal: controller.signal, capture: true };
    let previous = start;
    const pan = (event) => {
      const [x, y] = [previous.clientX - event.clientX, previous.clientY - event.clientY];
      if (previous === start && Math.hypot(x, y) < DRAG_THRESHOLD) return;
      this.#scrollBy(x, y);
      previous = event;
    };
    addEventListener("pointermove", pan, options);
    // A drag that ends on a card must not select it. The click follows `pointerup` at once.
    addEventListener("click", (event) => previous !== start && event.stopPropagation(), options);
    addEventListener("pointerup", () => setTimeout(() => controller.abort()), options);
  }
}
