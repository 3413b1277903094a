// Entry point of the argument map: applies the reader's actions to its state, and redraws it.
import { getNodeId, resolveKey } from "./map_data.js";
import { renderDetails } from "./map_details.js";
import { layOutTree } from "./map_layout.js";
import {
  buildTree,
  formatState,
  listCollapsedItems,
  MAX_ITEM_COUNT,
  parseState,
} from "./map_tree.js";
import { drawTree, formatCount, markSelection } from "./map_view.js";
import { Viewport } from "./map_viewport.js";

const INITIAL_EXPANSION = { maxDepth: 2, maxItemCount: 18 };
const FULL_EXPANSION = { maxDepth: Infinity, maxItemCount: 150, includesContext: true };
const MIN_INITIAL_ZOOM = 0.75; // titles stay readable, and four columns fit a laptop
const ZOOM_STEP = 1.25;
const KEY_ACTIONS = { "+": "zoomIn", "=": "zoomIn", "-": "zoomOut", 0: "fit", c: "center" };

const [map, statusLine, canvas, panel, legend, idInput] = [
  ".map",
  ".map-status",
  ".map-canvas",
  ".map-details",
  ".map-legend",
  ".map-form input",
].map((selector) => document.querySelector(selector));
const viewport = new Viewport(map.querySelector(".map-viewport"), panel);
const pageTitle = document.title;
let state;
let tree;
let lastTask = Promise.resolve();

// Run tasks one at a time, so that each starts from the state that the previous one drew.
function enqueueTask(task) {
  lastTask = lastTask.then(async () => {
    map.ariaBusy = "true";
    statusLine.textContent = "";
    try {
      await task();
    } catch (error) {
      statusLine.textContent = `The map could not be loaded (${error.message}). Try again.`;
    }
    map.ariaBusy = "false";
  });
}

const getSelectedItem = () => tree.itemsById.get(state.selectedId) ?? tree.root;

function selectItem(item, { shouldFocus = true } = {}) {
  state.selectedId = item.id;
  markSelection(tree, item);
  renderDetails(panel, tree, item);
  if (shouldFocus) item.element.focus({ preventScroll: true });
  history.replaceState(null, "", formatState(state));
}

// Draw `newState`, and keep the item `anchorId` in place. If loading fails, nothing changes.
async function applyState(newState, { autoExpansion, anchorId = "root" } = {}) {
  const newTree = await buildTree(newState, autoExpansion);
  await layOutTree(newTree, viewport.isScrolledByPage);
  const hadFocus = canvas.contains(document.activeElement);
  map.hidden = false;
  viewport.redraw(
    () => drawTree(canvas, (tree = newTree)),
    () => tree?.itemsById.get(anchorId)?.element,
  );
  // Collapsing a card also collapses its descendants, which keeps the URL short.
  state = { ...newState, expanded: tree.expanded };
  for (const input of legend.elements) input.checked = !state.hiddenRoles.has(input.name);
  selectItem(getSelectedItem(), { shouldFocus: hadFocus });
  if (tree.isTruncated) {
    statusLine.textContent =
      `The map shows at most ${MAX_ITEM_COUNT} cards. ` +
      "Collapse some, or centre the map on the card to expand.";
  }
}

async function showLocation() {
  const newState = parseState(new URL(location));
  const key = await resolveKey(newState.key);
  document.querySelector(".map-outlines").hidden = Boolean(key);
  idInput.value = key?.includes("@") ? "" : (key ?? newState.key);
  if (!key) {
    map.hidden = true;
    if (newState.key) statusLine.textContent = `There is no record with the id ${newState.key}.`;
    return;
  }
  document.title = `${getNodeId(key)}: ${pageTitle}`;
  const autoExpansion = newState.expanded ? undefined : INITIAL_EXPANSION;
  await applyState({ ...newState, key }, { autoExpansion, anchorId: null });
  viewport.fit(MIN_INITIAL_ZOOM);
  const selected = getSelectedItem();
  viewport.centerOn(selected.element);
  // Show as much of what bears on the root as fits beside it.
  const getRowDistance = (item) => Math.abs(item.y - selected.y);
  const [leftmost] = [...tree.itemsById.values()].sort(
    (a, b) => a.x - b.x || getRowDistance(a) - getRowDistance(b),
  );
  if (selected === tree.root) viewport.reveal([leftmost.element, selected.element]);
  if (!tree.links.length) statusLine.textContent = `${getNodeId(key)} has no links to show.`;
}

async function toggleItem(item) {
  const expanded = state.expanded.symmetricDifference(new Set([item.id]));
  await applyState({ ...state, expanded }, { anchorId: item.id });
  const { children, element } = tree.itemsById.get(item.id);
  viewport.reveal([...children.toReversed().map((child) => child.element), element]);
}

// Show page `page` of the links of the selected pager, or their preview if it is null. The first
// pager is then selected, so that the page is read from its start.
async function showPage(page) {
  const { parent, side, role, branch } = getSelectedItem();
  const pages = new Map(state.pages).set(branch.id, page);
  if (page === null) pages.delete(branch.id);
  await applyState({ ...state, pages, selectedId: parent.id }, { anchorId: parent.id });
  const { children } = tree.itemsById.get(parent.id);
  const items = children.filter((item) => item.side === side && item.role === role);
  const selected = items.find((item) => item.type === "pager") ?? getSelectedItem();
  selectItem(selected);
  viewport.reveal([...items.toReversed(), selected].map((item) => item.element));
}

async function activateItem(item, isToggleClicked) {
  const wasSelected = item === getSelectedItem();
  panel.classList.add("is-open");
  selectItem(item.original ?? item);
  if (item.type === "pager") return showPage(item.page);
  const shouldToggle = !tree.expanded.has(item.id) || wasSelected || isToggleClicked;
  if (item.linkCount && shouldToggle) return toggleItem(item);
  viewport.reveal([getSelectedItem().element]);
}

const ACTIONS = {
  zoomIn: () => viewport.zoomBy(ZOOM_STEP),
  zoomOut: () => viewport.zoomBy(1 / ZOOM_STEP),
  fit: () => viewport.fit(),
  async expand() {
    await applyState(state, { autoExpansion: FULL_EXPANSION });
    const count = listCollapsedItems(tree).length;
    if (!count) return;
    statusLine.textContent =
      `Expanded the nearest ${tree.itemsById.size} cards. ` +
      `${formatCount(count)} of them can be expanded further, one at a time.`;
  },
  async collapse() {
    await applyState({ ...state, expanded: new Set(), pages: new Map() });
    viewport.centerOn(tree.root.element);
  },
  async center() {
    const { key = state.key } = getSelectedItem();
    if (key === state.key) return;
    const newState = { ...state, key, expanded: null, pages: new Map(), selectedId: "root" };
    history.pushState(null, "", formatState(newState));
    await showLocation();
    selectItem(tree.root);
  },
  closeDetails() {
    panel.classList.remove("is-open");
    selectItem(getSelectedItem());
  },
};

// Return the item that the arrow `key` moves to from `item`: the nearest one in its column, or the
// nearest linked one in the next.
function findNeighbor(item, key) {
  const direction = key === "ArrowLeft" || key === "ArrowUp" ? -1 : 1;
  const getLinkedItems = ({ parent, child }) =>
    parent === item ? [child] : child === item ? [parent] : [];
  const candidates = ["ArrowUp", "ArrowDown"].includes(key)
    ? [...tree.itemsById.values()].filter(({ x, y }) => x === item.x && (y - item.y) * direction > 0)
    : tree.links.flatMap(getLinkedItems).filter(({ x }) => (x - item.x) * direction > 0);
  return candidates.toSorted((a, b) => Math.abs(a.y - item.y) - Math.abs(b.y - item.y))[0];
}

function moveSelection(key) {
  const item = getSelectedItem();
  const neighbor = key === "Home" ? tree.root : findNeighbor(item, key);
  const isOutward = key === (item.side === "in" ? "ArrowLeft" : "ArrowRight");
  if (!neighbor) return isOutward && item.linkCount ? toggleItem(item) : undefined;
  panel.classList.add("is-open");
  selectItem(neighbor);
  viewport.reveal([neighbor.element]);
}

map.addEventListener("click", ({ target }) => {
  const { action, id } = target.closest("button")?.dataset ?? {};
  if (action) enqueueTask(ACTIONS[action]);
  if (!id) return;
  const isToggleClicked = target.matches(".map-toggle");
  enqueueTask(() => tree.itemsById.has(id) && activateItem(tree.itemsById.get(id), isToggleClicked));
});

canvas.addEventListener("keydown", (event) => {
  const { key } = event;
  if (event.altKey || event.ctrlKey || event.metaKey) return;
  const action = ACTIONS[KEY_ACTIONS[key.toLowerCase()]];
  if (!action && !key.startsWith("Arrow") && key !== "Home") return;
  event.preventDefault();
  enqueueTask(action ?? (() => moveSelection(key)));
});

legend.addEventListener("change", () => {
  const hiddenInputs = [...legend.elements].filter((input) => !input.checked);
  const hiddenRoles = new Set(hiddenInputs.map((input) => input.name));
  enqueueTask(() => applyState({ ...state, hiddenRoles }));
});

panel.addEventListener("change", ({ target }) =>
  enqueueTask(async () => {
    await showPage(Number(target.value));
    panel.querySelector("select")?.focus({ preventScroll: true });
  }),
);

// The size of a card depends on this query.
matchMedia("(max-width: 44em)").addEventListener("change", () => {
  if (!map.hidden) enqueueTask(() => applyState(state, { anchorId: state.selectedId }));
});
addEventListener("popstate", () => {
  const isAnchor = location.hash && !location.hash.includes("=");
  if (!isAnchor) enqueueTask(showLocation);
});
enqueueTask(showLocation);
