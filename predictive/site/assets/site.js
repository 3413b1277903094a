// Entry point for progressive enhancement: every page is readable without JavaScript.
import { enablePreviews } from "./preview.js";
import { enableSearch } from "./search.js";

enableSearch(document.querySelector(".md-search"));
enablePreviews();

// Without hover, Material removes the `tabindex` of a code block, so site.css scrolls its parent.
if (matchMedia("(hover: none)").matches) {
  for (const block of document.querySelectorAll("pre:has(> code)")) block.tabIndex = 0;
}

const listing = document.querySelector("[data-rows]");
if (listing) import("./listing.js").then((module) => module.enableListing(listing));

// An explorer draws the plots of its page itself.
const explorer = document.querySelector("[data-explorer]");
const isExploring = explorer && (await import("./explorer.js")).enableExplorer(explorer);
const plotContainers = document.querySelectorAll("[data-plot]");
if (plotContainers.length && !isExploring) {
  import("./plots.js").then((module) => module.renderPlots(plotContainers));
}
