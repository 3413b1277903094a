// Draws the cards of the argument map as buttons, and its links as SVG paths.
import { createElement, createVerdictChip, pluralize } from "./dom.js";
import { getNodeId } from "./map_data.js";
import { listDescendants } from "./map_tree.js";

const MARGIN = 24; // around the drawing, in pixels
const ROW_GAP = 10;
const COLUMN_GAP_RATIO = 0.24; // of the width of a card
const PORT_SPACING = 13; // between the ends of links of different roles at one card

// By role: the noun for a link on side "in", and the words after a count of links on side "out".
const ROLE_NAMES = {
  objection: ["objection", "that it objects to"],
  part: ["part", "that it is part of"],
  check: ["check", "that it tests"],
  premise: ["premise", "resting on it"],
  support: ["supporting record", "that it supports"],
  source: ["source", "citing it"],
  other: ["related record", "related to it"],
};

export const formatCount = (count) => count.toLocaleString("en");

// Return text such as "3 more objections" or "7 resting on it". `qualifier` follows the count.
export function describeLinks(count, side, role, qualifier = "") {
  const [noun, phrase] = ROLE_NAMES[role];
  const prefix = qualifier && `${qualifier} `;
  if (side === "in") return pluralize(count, prefix + noun);
  return `${formatCount(count)} ${prefix}${phrase}`;
}

// Create an element from `html`, which the build has escaped.
export const createHtmlElement = (tag, className, html) =>
  Object.assign(createElement(tag, { class: className }), { innerHTML: html });

export function createChips(node) {
  const flags = (node.flags ?? []).flatMap((flag) => [
    " ",
    createElement("span", { class: "flag" }, flag),
  ]);
  return createElement("span", { class: "map-chips" }, createVerdictChip(node), ...flags);
}

// Return text such as "rests on THEORY-1#stops" for the `label` of a link from `parent`.
export function describeRelation(label, parent) {
  const [, relation, note = ""] = label.match(/^(.*?)( \(.*\))?$/s);
  const id = getNodeId(parent.key);
  if (relation.endsWith(" this")) return `${id} ${relation}${note}`;
  const hasPart = relation.includes(" #");
  return `${hasPart ? relation.replaceAll(" #", ` ${id}#`) : `${relation} ${id}`}${note}`;
}

function createPager({ name, hiddenCount, side, role, branch }) {
  const text = describeLinks(hiddenCount, side, role, branch.end ? name : "");
  return createElement("button", { class: "map-item map-pager" }, hiddenCount ? text : "Show fewer");
}

// Return the name of `item`, and its relation to its parent unless its name implies that.
function getCaption({ key, label, role, node }) {
  if (key.includes("@")) return ["Check", [label === "tests" ? "" : label, node.scope]];
  return role === "part" && key.includes("#") ? [key.replace(/^.*#/, "Part #"), []] : [key, [label]];
}

function createCard(item, isExpanded) {
  const { node, key, type } = item;
  const isCheck = key.includes("@");
  const [name, labels] = getCaption(item);
  const relation = createElement("em", {}, labels.filter(Boolean).join(" · "));
  const repeatText = item.isCycle ? "↺ Cycle: go to its card" : "↗ Repeat: go to its card";
  const title = createHtmlElement("span", "map-title", node.title);
  const button = createElement(
    "button",
    { class: `map-item map-card is-${type}`, "data-key": key },
    createElement("span", { class: "map-caption" }, createElement("b", {}, name), " ", relation),
    " ",
    title,
    type === "repeat" && createElement("small", {}, ` ${repeatText}`),
    " ",
    createChips(node),
  );
  if (!node.verdict) button.lastChild.append(" ", createElement("small", {}, node.kind));
  if (item.label) button.ariaDescription = describeRelation(item.label, item.parent);
  if (node.verdict) button.dataset.v = node.verdict;
  if (node.state) button.dataset.state = node.state;
  button.classList.toggle("is-at-risk", Boolean(node.risk));
  button.classList.toggle("is-check", isCheck);
  if (item.linkCount) {
    button.ariaExpanded = isExpanded;
    const text = isExpanded ? "−" : `+${formatCount(item.linkCount)}`;
    button.append(createElement("span", { class: "map-toggle", "aria-hidden": "true" }, text));
  }
  return button;
}

function createLinkPath({ parent, child, role, label }, portOffset, cardWidth) {
  const [parentY, childY] = [parent.y + portOffset, child.y];
  const [x1, y1, x2, y2] =
    child.side === "in"
      ? [child.x + cardWidth, childY, parent.x - 3, parentY]
      : [parent.x + cardWidth, parentY, child.x - 3, childY];
  // The last segment is horizontal, as the marker at its end is.
  const middle = (x1 + x2 - 8) / 2;
  const path = document.createElementNS("http://www.w3.org/2000/svg", "path");
  path.setAttribute("d", `M${x1},${y1}C${middle},${y1} ${middle},${y2} ${x2 - 8},${y2}H${x2}`);
  path.classList.add("map-link");
  path.classList.toggle("is-inactive", /\((does not stand|lost)\)$/.test(label));
  path.dataset.role = role;
  return path;
}

// Draw `tree` on `canvas`, set `element` on its items and links, and return the drawing's size.
export function drawTree(canvas, tree) {
  const items = listDescendants(tree.root);
  for (const item of items) {
    const isExpanded = tree.expanded.has(item.id);
    item.element = item.type === "pager" ? createPager(item) : createCard(item, isExpanded);
    Object.assign(item.element.dataset, { id: item.id, side: item.side ?? "root" });
    if (item.role) item.element.dataset.role = item.role;
  }
  canvas.querySelector(".map-nodes").replaceChildren(...items.map((item) => item.element));
  const cardWidth = tree.root.element.offsetWidth;
  const cardHeight = Math.max(...items.map((item) => item.element.offsetHeight));
  for (const item of items) {
    item.x = MARGIN + item.column * cardWidth * (1 + COLUMN_GAP_RATIO); // of its left edge
    item.y = MARGIN + item.row * (cardHeight + ROW_GAP) + cardHeight / 2; // of its center
    Object.assign(item.element.style, { left: `${item.x}px`, top: `${item.y}px` });
  }
  const linksByPort = Map.groupBy(tree.links, ({ parent, child }) => child.side + parent.id);
  for (const links of linksByPort.values()) {
    const roles = [...new Set(links.map((link) => link.role))];
    for (const link of links) {
      const offset = PORT_SPACING * (roles.indexOf(link.role) - (roles.length - 1) / 2);
      link.element = createLinkPath(link, offset, cardWidth);
    }
  }
  canvas.querySelector(".map-links > g").replaceChildren(...tree.links.map((link) => link.element));
  return {
    width: Math.max(...items.map((item) => item.x)) + cardWidth + MARGIN,
    height: Math.max(...items.map((item) => item.y)) + cardHeight / 2 + MARGIN,
  };
}

// Mark `selected`, its repeats and its links. It becomes the map's only tab stop.
export function markSelection(tree, selected) {
  for (const item of tree.itemsById.values()) {
    item.element.tabIndex = item === selected ? 0 : -1;
    item.element.ariaCurrent = item === selected ? "true" : null;
    item.element.classList.toggle("is-twin", item !== selected && item.key === (selected.key ?? ""));
  }
  for (const { parent, child, element } of tree.links) {
    const isAdjacent = selected !== tree.root && (parent === selected || child === selected);
    element.classList.toggle("is-selected", isAdjacent);
  }
}
