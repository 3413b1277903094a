// Filters and sorts a table of any length. Rows are rendered in batches as the user scrolls.
// The URL's query string always reflects the current filters and sort order.
import { createElement, createVerdictChip, fetchJson, pluralize, siteRoot } from "./dom.js";
import { createEvidenceMark } from "./evidence_marks.js";
import { createFilterBar, replaceQueryParameters } from "./filters.js";

const ROWS_PER_BATCH = 100;
const BUILT_IN_FILTERS = ["kind", "verdict", "state", "status", "tag", "basis", "flag"];
const collator = new Intl.Collator("en", { numeric: true, sensitivity: "base" });

function createTitleLink({ page, title, typeset: titleHtml }) {
  const anchor = createElement("a", { href: new URL(page, siteRoot) }, title);
  if (titleHtml) anchor.innerHTML = titleHtml; // escaped and rendered by the build, like any page
  return anchor;
}

const CELL_RENDERERS = {
  label: (row) => [row.label],
  title: (row) => [createTitleLink(row), row.detail && createElement("small", {}, row.detail)],
  verdict: (row) => [
    createVerdictChip(row),
    ...row.flag
      .filter((flag) => !row.state.split(", ").includes(flag))
      .map((flag) => createElement("span", { class: "flag" }, flag)),
    row.tested && createElement("small", {}, row.tested),
  ],
  basis: (row) =>
    row.evidence_types.flatMap(([name, detail]) => [
      createEvidenceMark(name),
      " ",
      detail && createElement("small", {}, detail),
    ]),
  status: (row) => [row.status_label, row.axis && createElement("small", {}, row.axis)],
  dependents: (row) => [row.dependents && String(row.dependents)],
};

function createTableRow(row, columns) {
  const createCell = (column) =>
    createElement("td", { class: `is-${column}` }, ...CELL_RENDERERS[column](row));
  return createElement("tr", {}, ...columns.map(createCell));
}

// Return whether `row` has any of `selectedValues` for the filter `name`.
function hasAnyValue(row, name, selectedValues) {
  const values = BUILT_IN_FILTERS.includes(name) ? row[name] : row.facets?.[name];
  return [values ?? []].flat().some((value) => selectedValues.has(value.toLowerCase()));
}

// Return whether the label, title, detail and tags of `row` contain all of the lowercase `words`.
function hasAllWords(row, words) {
  row.searchText ??= `${row.label} ${row.title} ${row.detail} ${row.tag.join(" ")}`.toLowerCase();
  return words.every((word) => row.searchText.includes(word));
}

function createComparator(column, verdicts) {
  const getRank = (row) => (row.verdict ? verdicts.indexOf(row.verdict) : verdicts.length);
  if (column === "verdict") return (a, b) => getRank(a) - getRank(b);
  if (column === "dependents") return (a, b) => a.dependents - b.dependents;
  return (a, b) => collator.compare(a[column], b[column]);
}

export async function enableListing(listing) {
  const form = listing.querySelector("form");
  const tableBody = listing.querySelector("tbody");
  const status = listing.querySelector("[role=status]");
  const headers = [...listing.querySelectorAll("th[data-column]")];
  const columns = headers.map((header) => header.dataset.column);
  const moreButton = createElement("button", { type: "button", class: "more" }, "Show more");

  const textInput = form.querySelector("[name=q]");
  const parameters = new URLSearchParams(location.search);
  let sortKey = parameters.get("sort") ?? "";
  textInput.value = parameters.getAll("q").join(" ");
  form.addEventListener("submit", (event) => event.preventDefault());

  const table = await fetchJson(new URL(listing.dataset.rows, siteRoot));
  const rows = table.rows.map((values) =>
    Object.fromEntries(table.fields.map((field, index) => [field, values[index]])),
  );
  const filterBar = createFilterBar(form.querySelector(".filter-bar"), table.filters);
  const parameterNames = ["q", "sort", ...table.filters.map(({ name }) => name)];
  let matchingRows = rows;

  function renderNextBatch() {
    const renderedCount = tableBody.rows.length;
    const batch = matchingRows.slice(renderedCount, renderedCount + ROWS_PER_BATCH);
    tableBody.append(...batch.map((row) => createTableRow(row, columns)));
    moreButton.hidden = tableBody.rows.length === matchingRows.length;
  }

  function updateTable() {
    const text = textInput.value.trim();
    const entries = [["q", text], ...filterBar.getQueryEntries(), ["sort", sortKey]];
    replaceQueryParameters(
      (name) => parameterNames.includes(name),
      entries.filter(([, value]) => value),
    );
    const selection = filterBar.getSelection();
    const words = text.toLowerCase().split(/\s+/);
    matchingRows = text ? rows.filter((row) => hasAllWords(row, words)) : rows;
    for (const [name, values] of selection) {
      const selectedValues = new Set(values.map((value) => value.toLowerCase()));
      matchingRows = matchingRows.filter((row) => hasAnyValue(row, name, selectedValues));
    }
    const isDescending = sortKey.startsWith("-");
    const sortColumn = isDescending ? sortKey.slice(1) : sortKey;
    if (columns.includes(sortColumn)) {
      const compareRows = createComparator(sortColumn, table.verdicts);
      const comparator = isDescending ? (a, b) => compareRows(b, a) : compareRows;
      matchingRows = matchingRows.toSorted(comparator);
    }
    const direction = isDescending ? "descending" : "ascending";
    for (const header of headers) {
      header.setAttribute("aria-sort", header.dataset.column === sortColumn ? direction : "none");
    }
    const total = pluralize(rows.length, listing.dataset.noun);
    const matchCount = matchingRows.length.toLocaleString("en");
    status.textContent = text || selection.length ? `${matchCount} of ${total}` : total;
    tableBody.replaceChildren();
    renderNextBatch();
  }

  for (const header of headers) {
    const { column } = header.dataset;
    const sortButton = createElement("button", { type: "button" }, header.textContent);
    header.replaceChildren(sortButton);
    sortButton.addEventListener("click", () => {
      const sortKeys = column === "dependents" ? [`-${column}`, column] : [column, `-${column}`];
      sortKey = sortKeys[sortKey === sortKeys[0] ? 1 : 0];
      updateTable();
    });
  }
  listing.querySelector(".pages").replaceWith(moreButton);
  moreButton.addEventListener("click", renderNextBatch);
  new IntersectionObserver(([entry]) => entry.isIntersecting && renderNextBatch(), {
    rootMargin: "600px",
  }).observe(moreButton);
  form.addEventListener("input", updateTable);
  form.addEventListener("reset", (event) => {
    event.preventDefault();
    textInput.value = "";
    filterBar.clear();
    updateTable();
  });
  updateTable();
  form.hidden = false;
  listing.dataset.ready = "true";
}
