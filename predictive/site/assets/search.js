// The search dialog. Nothing is fetched until the input receives focus. While the dialog is open,
// the query string holds its text and filters: `?search=habit&search.kind=Claim&search.kind=Theory`.
import { createElement, createVerdictChip, pluralize, siteRoot } from "./dom.js";
import { createScope } from "./evidence_marks.js";
import { createFilterBar, replaceQueryParameters } from "./filters.js";
import { findExactMatch, loadHit, loadIndex, loadSettings, searchIndex } from "./search_index.js";
import { parseQuery } from "./search_query.js";

const RESULTS_PER_PAGE = 8;
const DEBOUNCE_MS = 100;
// Stop words and short prefixes match nearly every page, and usually mean that typing will go on.
const BROAD_QUERY_DELAY_MS = 500;
const SHORT_PREFIX = /(^|\s)[a-z]{1,2}$/i;
const QUERY_PARAMETER = "search";
const FILTER_PREFIX = `${QUERY_PARAMETER}.`;

const isSearchParameter = (name) => name === QUERY_PARAMETER || name.startsWith(FILTER_PREFIX);

function createResultItem(hit) {
  const { page, fragment = "", label, title, kind, extent, excerpt = [], missingWords = [] } = hit;
  const caption = kind === "Check" ? kind : `${kind} ${label ?? ""}`;
  const createWord = ({ text, isMatch }) => (isMatch ? createElement("mark", {}, text) : text);
  const missingLabel = `Missing: ${missingWords.join(", ")}`;
  return createElement(
    "li",
    { class: "md-search-result__item" },
    createElement(
      "a",
      { class: "md-search-result__link hit", href: new URL(page + fragment, siteRoot) },
      createElement("small", {}, caption, " ", createVerdictChip(hit), " ", createScope(extent)),
      createElement("strong", {}, title),
      excerpt.length && createElement("p", {}, ...excerpt.map(createWord)),
      missingWords.length && createElement("p", { class: "missing-words" }, missingLabel),
    ),
  );
}

function describeResults(matches, exactMatch) {
  const completeCount = matches.filter(({ missingWords }) => !missingWords.length).length;
  const total = pluralize(Math.max(matches.length, exactMatch ? 1 : 0), "result");
  if (!matches.length && !exactMatch) return "No results";
  if (completeCount === matches.length) return total;
  if (!completeCount) return `${total}, matching only some of the words`;
  const partialCount = (matches.length - completeCount).toLocaleString("en");
  return `${total}, ${partialCount} of them matching only some of the words`;
}

export function enableSearch(searchBox) {
  const toggle = document.getElementById("__search");
  const input = searchBox.querySelector("input");
  const [filterContainer, status, resultList] =
    searchBox.querySelector(".md-search-result").children;
  const prompt = status.textContent;
  const moreButton = createElement(
    "button",
    { type: "button", class: "more", hidden: "" },
    "More results",
  );
  resultList.after(moreButton);
  let latestRequestId = 0;
  let debounceTimer;
  let pendingMatches = [];
  let exactMatch = null;
  let currentSearch = Promise.resolve();
  let currentRanking = Promise.resolve();
  let filterBar;

  async function loadFilterBar() {
    const { filters } = await loadSettings();
    const definitions = Object.entries(filters).map(([name, values]) => ({
      name,
      label: name[0].toUpperCase() + name.slice(1),
      options: values.map((value) => [value, value]),
    }));
    filterBar ??= createFilterBar(filterContainer, definitions, FILTER_PREFIX);
  }

  function updateUrl() {
    const query = input.value.trim();
    const entries = [[QUERY_PARAMETER, query], ...(filterBar?.getQueryEntries() ?? [])];
    replaceQueryParameters(isSearchParameter, toggle.checked && query ? entries : []);
  }

  async function renderNextPage(requestId, { replaceResults = false } = {}) {
    const hits = await Promise.all(pendingMatches.splice(0, RESULTS_PER_PAGE).map(loadHit));
    if (requestId !== latestRequestId) return;
    const items = hits.filter((hit) => hit.page !== exactMatch?.page).map(createResultItem);
    if (replaceResults) {
      resultList.replaceChildren(...(exactMatch ? [createResultItem(exactMatch)] : []));
    }
    resultList.append(...items);
    moreButton.hidden = !pendingMatches.length;
  }

  async function runSearch(requestId) {
    const text = input.value.trim();
    moreButton.hidden = true;
    status.textContent = text ? "Searching…" : prompt;
    await loadFilterBar();
    if (requestId !== latestRequestId) return;
    updateUrl();
    if (!text) return resultList.replaceChildren();
    const selection = filterBar.getSelection();
    const query = parseQuery(text, await loadSettings());
    const candidate = await findExactMatch(text);
    if (requestId !== latestRequestId) return;
    const isSelected = selection.every(([name, values]) => values.includes(candidate?.[name]));
    exactMatch = isSelected ? candidate : null;
    if (exactMatch) resultList.replaceChildren(createResultItem(exactMatch));
    if (!query.hasContent || SHORT_PREFIX.test(text)) {
      await new Promise((resolve) => setTimeout(resolve, BROAD_QUERY_DELAY_MS));
    }
    await currentRanking.catch(() => {}); // Pagefind cannot cancel it, so requests must not queue up
    if (requestId !== latestRequestId) return;
    // An id has no partial matches: "claim 7" is not a search for every claim.
    currentRanking = searchIndex(candidate ? { ...query, contentTerms: [] } : query, selection);
    const matches = await currentRanking;
    if (requestId !== latestRequestId) return;
    pendingMatches = [...matches];
    await renderNextPage(requestId, { replaceResults: true });
    if (requestId === latestRequestId) status.textContent = describeResults(matches, exactMatch);
  }

  function startSearch() {
    clearTimeout(debounceTimer);
    debounceTimer = undefined;
    currentSearch = runSearch(++latestRequestId).catch((error) => {
      status.textContent = `Search is not available. ${error.message}`;
    });
  }

  function closeSearch() {
    toggle.checked = false;
    document.activeElement.blur();
  }

  input.addEventListener("focus", () => {
    toggle.checked = true;
    if (filterBar) updateUrl();
    Promise.all([loadFilterBar(), loadIndex()]).catch(() => {}); // startSearch reports load errors
  });
  input.addEventListener("input", () => {
    clearTimeout(debounceTimer);
    debounceTimer = setTimeout(startSearch, DEBOUNCE_MS);
  });
  input.form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (debounceTimer) startSearch();
    await currentSearch;
    resultList.querySelector("a")?.click();
  });
  toggle.addEventListener("change", () => {
    updateUrl();
    if (toggle.checked) setTimeout(() => input.focus(), 50);
  });
  filterContainer.addEventListener("change", startSearch);
  moreButton.addEventListener("click", () => renderNextPage(latestRequestId));
  resultList.addEventListener("click", closeSearch); // the URL keeps the search, for "Back"
  searchBox.addEventListener("focusout", ({ relatedTarget }) => {
    if (!relatedTarget || searchBox.contains(relatedTarget)) return;
    toggle.checked = false;
    updateUrl();
  });
  searchBox.addEventListener("keydown", (event) => {
    if (event.key === "Escape") {
      closeSearch();
      updateUrl();
    }
    const offset = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!offset) return;
    const focusableElements = [input, ...resultList.querySelectorAll("a")];
    focusableElements[focusableElements.indexOf(document.activeElement) + offset]?.focus();
    event.preventDefault();
  });
  document.addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target.matches("input, select, textarea")) return;
    event.preventDefault();
    input.focus();
  });

  const initialText = new URLSearchParams(location.search).get(QUERY_PARAMETER);
  if (initialText) {
    input.value = initialText;
    toggle.checked = true;
    input.focus();
    startSearch();
  }
}
