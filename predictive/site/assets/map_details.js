// The panel that describes the selected item of the argument map.
import { createElement, siteRoot } from "./dom.js";
import { getNodeId } from "./map_data.js";
import { PAGE_LENGTH } from "./map_tree.js";
import {
  createChips,
  createHtmlElement,
  describeLinks,
  describeRelation,
  formatCount,
} from "./map_view.js";

const createButton = (action, text) => createElement("button", { "data-action": action }, text);

function createPagerDetails({ parent, side, role, branch }) {
  const { count } = branch.group;
  const options = Array.from({ length: Math.ceil(count / PAGE_LENGTH) }, (_, page) => {
    const range = [page * PAGE_LENGTH + 1, Math.min(count, (page + 1) * PAGE_LENGTH)];
    return new Option(range.map(formatCount).join(" to "), page);
  });
  const select = createElement("select", {}, ...options);
  select.selectedIndex = branch.page ?? -1;
  const href = new URL(parent.node.href, siteRoot);
  return [
    createElement("p", { class: "eyebrow" }, getNodeId(parent.key)),
    createElement("h2", {}, describeLinks(count, side, role)),
    createElement("p", {}, createElement("label", {}, "Show ", select)),
    createElement("p", {}, createElement("a", { href }, "All of them, on its page")),
  ];
}

function createNodeDetails(tree, item) {
  const { node, key } = item;
  const describeSide = (side) =>
    node[side]?.map(({ role, count }) => describeLinks(count, side, role)).join(", ");
  const relations = tree.links
    .filter((link) => link.child === item)
    .map((link) => describeRelation(link.label, link.parent));
  const facts = Object.entries({
    "At risk": node.risk,
    Relation: relations.join("; "),
    Evidence: node.scope,
    "The author's status": node.status,
    "What bears on it": describeSide("in"),
    "What it bears on": describeSide("out"),
    "Why it is not current": node.reasons?.join(" "),
  }).flatMap(([term, text]) =>
    text ? [createElement("dt", {}, term), createElement("dd", {}, text)] : [],
  );
  // A truncated title may be the start of the statement, which then replaces it.
  const title = createHtmlElement("h2", "", node.title);
  const statement = node.statement && createHtmlElement("p", "map-statement", node.statement);
  const [, titleStart] = title.textContent.match(/^(.*)…$/s) ?? [];
  const isTitleRepeated = titleStart && statement?.textContent.startsWith(titleStart);
  if (isTitleRepeated) title.innerHTML = node.statement;
  const id = createElement("span", { class: "id" }, getNodeId(key));
  return [
    createElement("p", { class: "eyebrow" }, `${node.kind} `, id),
    title,
    createElement("p", {}, createChips(node)),
    createElement(
      "p",
      { class: "map-buttons" },
      createElement("a", { href: new URL(node.href, siteRoot) }, "Open its page"),
      item !== tree.root && createButton("center", "Centre the map here"),
    ),
    !isTitleRepeated && statement,
    createElement("dl", {}, ...facts),
  ];
}

export function renderDetails(panel, tree, item) {
  const children = item.type === "pager" ? createPagerDetails(item) : createNodeDetails(tree, item);
  const closeButton = createButton("closeDetails", "×");
  closeButton.ariaLabel = "Close the details";
  panel.replaceChildren(closeButton, ...children.filter(Boolean));
  panel.scrollTop = 0;
}
