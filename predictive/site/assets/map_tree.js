// Computes which cards the argument map shows, and stores that state in the URL.
//
// Two trees grow from the root: side "in" follows what bears on a node, and side "out" what it
// bears on. An item is a "node", a "pager" for the other links of one role, or a "repeat" of a node
// that is in another column of the same side. A node that recurs in its own column gains a link
// instead. So every link joins adjacent columns, and a cycle ends at a repeat.
import { loadLinks, loadNode } from "./map_data.js";

export const SIDES = ["in", "out"];
export const PAGE_LENGTH = 20;
export const MAX_ITEM_COUNT = 400;
const PREVIEW_LENGTH = 4; // the links of each role that are shown before a page is chosen
// These roles are no part of the argument. They are never expanded automatically, and a node that
// has other links shows only this many of them at first.
const CONTEXT_PREVIEW_LENGTHS = { source: 2, other: 0 };

const isContext = ({ role }) => role in CONTEXT_PREVIEW_LENGTHS;

// A state has the root's `key`, the ids of the `expanded` items (null: choose them automatically),
// the `pages` by group id, the `hiddenRoles` and the `selectedId`.
export function parseState(url) {
  const params = new URLSearchParams(url.hash.slice(1));
  const parsePage = (text) => {
    const [, page, groupId] = text.match(/^(\d{1,9}):(.*)/) ?? [];
    return groupId ? [[groupId, Number(page)]] : [];
  };
  return {
    key: url.searchParams.get("id") ?? "",
    expanded: params.has("open") ? new Set(params.getAll("open").filter(Boolean)) : null,
    pages: new Map(params.getAll("page").flatMap(parsePage)),
    hiddenRoles: new Set(params.getAll("hide")),
    selectedId: params.get("select") ?? "root",
  };
}

export function formatState({ key, expanded, pages, hiddenRoles, selectedId }) {
  const openIds = expanded?.size === 0 ? [""] : [...(expanded ?? [])];
  const params = new URLSearchParams([
    ...openIds.map((id) => ["open", id]),
    ...[...pages].map(([groupId, page]) => ["page", `${page}:${groupId}`]),
    ...[...hiddenRoles].map((role) => ["hide", role]),
    ...(selectedId === "root" ? [] : [["select", selectedId]]),
  ]);
  const fragment = params.size ? `#${String(params).replaceAll("%3A", ":")}` : "";
  return `?${new URLSearchParams({ id: key })}${fragment}`;
}

// Return the groups of links of `item` on `side`, each with the range of links to show.
function listBranches(item, side, state) {
  const isLinkToParent = ([key, , isMutual]) => isMutual && key === item.parent?.key;
  const hasArgument = SIDES.some((name) => item.node[name]?.some((group) => !isContext(group)));
  return (item.node[side] ?? [])
    .filter((group) => !state.hiddenRoles.has(group.role))
    .map((group) => {
      const id = `${side}:${group.role}:${item.key}`;
      const lastPage = Math.ceil(group.count / PAGE_LENGTH) - 1;
      const page = state.pages.has(id) ? Math.min(state.pages.get(id), lastPage) : null;
      let previewLength = PREVIEW_LENGTH;
      if (hasArgument && isContext(group)) previewLength = CONTEXT_PREVIEW_LENGTHS[group.role];
      if (group.count === previewLength + 1) previewLength++; // a pager would save no space
      const start = page * PAGE_LENGTH;
      const end = Math.min(group.count, start + (page === null ? previewLength : PAGE_LENGTH));
      const count = group.count - group.links.filter(isLinkToParent).length;
      const itemCount = Math.min(count, end - start) + (page !== null) + (end < group.count);
      return { id, group, page, start, end, count, itemCount, isLinkToParent };
    })
    .filter((branch) => branch.count);
}

async function loadBranch(branch) {
  const links = await loadLinks(branch.group, branch.start, branch.end);
  return Promise.all(
    links
      .filter((link) => !branch.isLinkToParent(link))
      .map(async ([key, label]) => ({ key, label, node: await loadNode(key) })),
  );
}

const sumBy = (values, name) => values.reduce((total, value) => total + value[name], 0);

function hasAncestor(item, key) {
  while (item && item.key !== key) item = item.parent;
  return Boolean(item);
}

// Return {root, itemsById, links, expanded, isTruncated}. Besides the items in `state.expanded`,
// expand others, nearest first, within `autoExpansion.maxDepth` and `autoExpansion.maxItemCount`.
// The root's parts are exempt from that count, since their checks are its evidence. A node with only
// sources and other relations is expanded if `autoExpansion.includesContext`.
export async function buildTree(state, autoExpansion = { maxDepth: 0, maxItemCount: 0 }) {
  const node = await loadNode(state.key);
  const root = { id: "root", type: "node", key: state.key, node, depth: 0, children: [] };
  const itemsById = new Map([["root", root]]);
  const tree = { root, itemsById, links: [], expanded: new Set(), isTruncated: false };

  function addItem(parent, side, role, fields) {
    const item = { parent, side, role, depth: parent.depth + 1, children: [], ...fields };
    parent.children.push(item);
    itemsById.set(item.id, item);
    tree.links.push({ parent, child: item, role, label: item.label });
    return item;
  }

  // Add the items of `branch`, and return those that are new nodes.
  function addBranch(parent, side, branch, neighbors) {
    const { role, count } = branch.group;
    // `page` is the page that the pager opens, or null for the preview.
    const addPager = (name, hiddenCount, page) => {
      const fields = { id: `${name}:${branch.id}`, type: "pager", name, branch, hiddenCount, page };
      addItem(parent, side, role, fields);
    };
    if (branch.page !== null) addPager("earlier", branch.start, branch.page ? branch.page - 1 : null);
    const nodes = neighbors.flatMap((neighbor) => {
      const id = `${side}:${neighbor.key}`;
      const original = neighbor.key === root.key ? root : itemsById.get(id);
      if (!original) return addItem(parent, side, role, { ...neighbor, id, type: "node" });
      if (original.depth === parent.depth + 1) {
        tree.links.push({ parent, child: original, role, label: neighbor.label });
      } else {
        const isCycle = hasAncestor(parent, neighbor.key);
        const fields = { id: `${id}<${branch.id}`, type: "repeat", original, isCycle };
        addItem(parent, side, role, { ...neighbor, ...fields });
      }
      return [];
    });
    if (branch.end < count) addPager("more", count - branch.end, (branch.page ?? -1) + 1);
    return nodes;
  }

  let frontier = SIDES.map((side) => [root, side]);
  while (frontier.length) {
    let plannedCount = itemsById.size;
    const expansions = frontier.flatMap(([item, side]) => {
      const branches = listBranches(item, side, state);
      const newCount = plannedCount + sumBy(branches, "itemCount");
      if (item !== root) {
        item.linkCount = sumBy(branches, "count");
        const isExempt = item.role === "part" && item.parent === root;
        const isAutomatic =
          item.depth < autoExpansion.maxDepth &&
          (isExempt || newCount <= autoExpansion.maxItemCount) &&
          !isContext(item) &&
          (autoExpansion.includesContext || branches.some(({ group }) => !isContext(group)));
        if (!item.linkCount || !(isAutomatic || state.expanded?.has(item.id))) return [];
        tree.isTruncated ||= newCount > MAX_ITEM_COUNT;
        if (newCount > MAX_ITEM_COUNT) return [];
        tree.expanded.add(item.id);
      }
      plannedCount = newCount;
      return branches.map((branch) => ({ item, side, branch }));
    });
    const neighborLists = await Promise.all(expansions.map(({ branch }) => loadBranch(branch)));
    frontier = expansions.flatMap(({ item, side, branch }, index) =>
      addBranch(item, side, branch, neighborLists[index]).map((child) => [child, side]),
    );
  }
  return tree;
}

// Return the root and its descendants on both sides, each before its children.
export const listDescendants = (item) => [item, ...item.children.flatMap(listDescendants)];

// Return the nodes whose links are not shown, other than sources and other relations.
export const listCollapsedItems = ({ itemsById, expanded }) =>
  [...itemsById.values()].filter(
    (item) => item.linkCount && !expanded.has(item.id) && !isContext(item),
  );
