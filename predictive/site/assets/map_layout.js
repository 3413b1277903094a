// Positions the items of the argument map with Vega's tidy tree layout.
import "./vega.js";
import { SIDES } from "./map_tree.js";

const SPEC = {
  data: [
    {
      name: "items",
      transform: [
        { type: "stratify", key: "id", parentKey: "parentId" },
        { type: "tree", nodeSize: [1, 1], separation: false, as: ["row", "column"] },
      ],
    },
  ],
};

const options = { mode: "vega", renderer: "svg", actions: false, ast: true, tooltip: false };
const embedding = window.vegaEmbed(document.createElement("div"), SPEC, options);

// Set `row` and `column` on each item of `tree`. Both start at 0, and a row may be fractional.
// If `isTopAligned`, the root and both trees start in row 0. Calls must not overlap.
export async function layOutTree({ root, itemsById }, isTopAligned) {
  const { view } = await embedding;
  const items = [...itemsById.values()];
  for (const side of SIDES) {
    const sideItems = items.filter((item) => item === root || item.side === side);
    const rows = sideItems.map(({ id, parent }) => ({ id, parentId: parent?.id }));
    await view.data("items", rows).runAsync();
    const positions = view.data("items");
    const offset = isTopAligned ? Math.min(...positions.map(({ row }) => row)) : 0;
    for (const { id, row, column } of positions) {
      const position = { row: row - offset, column: side === "in" ? -column : column };
      Object.assign(itemsById.get(id), position);
    }
  }
  root.row = 0;
  for (const axis of ["row", "column"]) {
    const minimum = Math.min(...items.map((item) => item[axis]));
    for (const item of items) item[axis] -= minimum;
  }
}
