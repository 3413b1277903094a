// Ranks pages for a query. Pagefind only finds the pages that have all of the given words, so each
// term is searched for separately, and the scores are combined as in records/index/full_text.py.
import { fetchJson, siteRoot } from "./dom.js";
import { separateCharacters, UNSPACED } from "./search_query.js";

const RANKING = { metaWeights: { title: 2, label: 1, page: 0 } };
const QUESTION_WEIGHT = 1.4; // of a question's page, if the query is a question too
const SECONDARY_KINDS = ["Check", "Page", "View"]; // they repeat the words of records
const SECONDARY_WEIGHT = 0.6;
const MAX_CACHE_SIZE = 48;
const MIN_STEM_LENGTH = 5;
const MAX_SUFFIX_LENGTH = 4;
const EXCERPT_WORD_COUNT = 24;
const EXCERPT_LEAD_WORD_COUNT = 4;
const ID_PATTERN = /^[A-Z]+-(\d|tmp)/;
const IDEOGRAPH = `[${UNSPACED}\\u3000-\\u303f\\uff00-\\uffef]`;
const INSERTED_SPACE = new RegExp(`${IDEOGRAPH} ${IDEOGRAPH}`, "u");
const searchRoot = new URL("search/", siteRoot);

// Cache the promises of the latest calls to `load`. A rejected one is discarded, so it is retried.
function memoizeAsync(load) {
  const promises = new Map();
  return (...args) => {
    const key = JSON.stringify(args);
    const promise = promises.get(key) ?? load(...args);
    promise.catch(() => promises.delete(key));
    promises.delete(key);
    promises.set(key, promise);
    if (promises.size > MAX_CACHE_SIZE) promises.delete(promises.keys().next().value);
    return promise;
  };
}

const fetchSearchFile = (path) => fetchJson(new URL(path, searchRoot));
const loadSearchFile = memoizeAsync(fetchSearchFile);
export const loadSettings = memoizeAsync(() => fetchSearchFile("settings.json"));

export const loadIndex = memoizeAsync(async () => {
  // Bypass the memoized settings: `predictive serve` builds the index after it starts serving.
  const { shards: shardCount } = await fetchSearchFile("settings.json");
  if (!shardCount) throw new Error("The search index is still being built.");
  const { createInstance } = await import(new URL("0/pagefind.js", searchRoot));
  const index = createInstance({ ranking: RANKING });
  const mergeShard = (_, i) =>
    index.mergeIndex(new URL(`${i + 1}/`, searchRoot).pathname, { ranking: RANKING });
  await Promise.all([index.init(), ...Array.from({ length: shardCount - 1 }, mergeShard)]);
  return index;
});

// Return Pagefind's results for `text` by id. A `text` of null matches every page.
async function searchPagefind(text, filters) {
  const { results } = await (await loadIndex()).search(text, { filters });
  return new Map(results.map((result) => [result.id, result]));
}

// Return the results for `word`, or for a longer word that starts with it. In a shard that has
// neither, Pagefind matches the longest prefix instead, even "x" for "xylophone". Those results are
// identified by searching for a word that no shard has, and are dropped.
async function matchWord(word, filters) {
  const queries = [word, `"${word}"`].map((text) => searchPagefind(text, filters));
  const [results, exactResults] = await Promise.all(queries);
  const inexactIds = [...results.keys()].filter((id) => !exactResults.has(id));
  const fallbacks = inexactIds.length ? await searchPagefind(`${word}qzq`, filters) : new Map();
  for (const id of inexactIds) {
    if (fallbacks.get(id)?.words.join() === results.get(id).words.join()) results.delete(id);
  }
  return results;
}

// An exact search gives no score, so a phrase takes that of its words.
async function matchPhrase(phrase, filters) {
  const queries = [phrase, `"${phrase}"`].map((text) => searchPagefind(text, filters));
  const [wordResults, results] = await Promise.all(queries);
  for (const [id, result] of results) result.score = wordResults.get(id)?.score ?? result.score;
  return results;
}

const matchText = memoizeAsync((text, isPhrase, filters) =>
  (isPhrase ? matchPhrase : matchWord)(text, filters),
);

async function matchTerm({ text, isQuoted, isLast }, filters) {
  const words = separateCharacters(text);
  let results = await matchText(words, isQuoted || words.includes(" "), filters);
  if (!isLast || isQuoted || !/^[a-z]+$/i.test(words)) return results;
  // The index holds stems, so an incomplete word such as "devalua" can be longer than its entry.
  const minLength = Math.max(MIN_STEM_LENGTH, words.length - MAX_SUFFIX_LENGTH);
  for (let length = words.length - 1; !results.size && length >= minLength; length--) {
    results = await matchText(words.slice(0, length), true, filters);
  }
  return results;
}

const findIdsOfKinds = memoizeAsync(async (kinds) => {
  const results = kinds.length ? await searchPagefind(null, { kind: { any: kinds } }) : new Map();
  return new Set(results.keys());
});

// Return the pages that have every required term of `terms` and at least one term.
async function findMatches(terms, filters, isRequired) {
  const resultsByTerm = await Promise.all(terms.map((term) => matchTerm(term, filters)));
  const ids = new Set(resultsByTerm.flatMap((results) => [...results.keys()]));
  return [...ids].flatMap((id) => {
    const results = resultsByTerm.map((results) => results.get(id));
    const missingTerms = terms.filter((_, index) => !results[index]);
    if (missingTerms.some(isRequired)) return [];
    const missingWords = missingTerms.map(({ text }) => text);
    return { id, results: results.filter(Boolean), missingWords };
  });
}

// Return the pages with all `keywords` or, failing that, with some `contentTerms`, best first.
// `selection` has the allowed values of each filter.
export async function searchIndex({ keywords, contentTerms, isQuestion }, selection) {
  const filters = Object.fromEntries(selection.map(([name, values]) => [name, { any: values }]));
  const { filters: allValues, question_kinds: questionKinds } = await loadSettings();
  const findPartialMatches = () => findMatches(contentTerms, filters, (term) => term.isQuoted);
  const [matches, secondaryIds, questionIds] = await Promise.all([
    findMatches(keywords, filters, () => true).then((complete) =>
      complete.length ? complete : findPartialMatches(),
    ),
    findIdsOfKinds(SECONDARY_KINDS.filter((kind) => allValues.kind.includes(kind))),
    findIdsOfKinds(isQuestion ? questionKinds : []),
  ]);
  for (const match of matches) {
    const { id, results } = match;
    match.score = results.reduce((sum, { score }) => sum + score, 0) * results.length;
    if (secondaryIds.has(id)) match.score *= SECONDARY_WEIGHT;
    if (questionIds.has(id)) match.score *= QUESTION_WEIGHT;
  }
  return matches.sort((a, b) => b.score - a.score);
}

// Return the record or check whose id or name is `query`, or null. Ids are normalized first, so
// "claim 7" matches CLAIM-007.
export async function findExactMatch(query) {
  const [, name, fragment = ""] = query.match(/^((?:\[.*\]|[^#])*)(#[\w-]*)?/);
  const key = name.trim().toLowerCase().replace(/[-–‑ ]0*(\d+)$/, "-$1");
  if (/\s/.test(key)) return null;
  const { buckets: bucketCount } = await loadSettings();
  const bucketIndex = Number(key.replace(/\D/g, "").slice(-6)) % bucketCount;
  const entry = new Map(await loadSearchFile(`ids/${bucketIndex}.json`)).get(key);
  if (!entry) return null;
  const [page, label, title, kind, verdict, state, extent] = entry;
  return { page, fragment, label, title, kind, verdict, state, extent };
}

// Return the passage after `title` with the most terms that the title lacks, as {text, isMatch}
// for each word.
function buildExcerpt(content, title, results) {
  const words = content.split(/\s+/);
  const bodyStart = content.startsWith(title) ? title.split(/\s+/).length : 0;
  const locationsByTerm = results.map((result) => result.words);
  const locations = new Set(locationsByTerm.flat().sort((a, b) => a - b));
  const bodyTerms = locationsByTerm.filter((others) => others.every((other) => other >= bodyStart));
  let [bestStart, bestCount] = [bodyStart, 0];
  for (const location of locations) {
    const start = Math.max(bodyStart, location - EXCERPT_LEAD_WORD_COUNT);
    const isInside = (other) => other >= start && other < start + EXCERPT_WORD_COUNT;
    const count = bodyTerms.filter((others) => others.some(isInside)).length;
    if (count > bestCount) [bestStart, bestCount] = [start, count];
    if (bestCount === bodyTerms.length) break;
  }
  const passage = words.slice(bestStart, bestStart + EXCERPT_WORD_COUNT);
  // A record without prose has only ids after its title, which are worth showing only as matches.
  const isUnmatchedId = (text, index) => ID_PATTERN.test(text) && !locations.has(bestStart + index);
  if (passage.every(isUnmatchedId)) return [];
  const excerpt = passage.flatMap((text, index) => {
    const word = { text, isMatch: locations.has(bestStart + index) };
    const boundary = `${[...text].at(-1)} ${[...(passage[index + 1] ?? "")][0]}`;
    return INSERTED_SPACE.test(boundary) ? word : [word, { text: " " }];
  });
  if (bestStart > bodyStart) excerpt.unshift({ text: "… " });
  if (bestStart + passage.length < words.length) excerpt.push({ text: "…" });
  return excerpt;
}

// Return the state and extent of `page`. The hash is that of search/documents.py.
async function loadLabels(page) {
  const hash = [...page].reduce((sum, letter) => (sum * 31 + letter.codePointAt()) % 1000003, 0);
  const labels = await loadSearchFile(`labels/${hash % (await loadSettings()).buckets}.json`);
  const [state, extent] = labels[page] ?? ["", ""];
  return { state, extent };
}

export async function loadHit({ results, missingWords }) {
  const { meta, filters, content } = await results[0].data();
  const excerpt = buildExcerpt(content, meta.title, results);
  const [kind, verdict] = [filters.kind[0], filters.verdict?.[0]];
  return { ...meta, ...(await loadLabels(meta.page)), kind, verdict, excerpt, missingWords };
}
