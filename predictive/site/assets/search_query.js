// The terms of a search query, by the rules of records/index/search_query.py.

const MAX_TERM_COUNT = 24;
const MAX_KEYWORD_COUNT = 4; // a longer query that has a stop word is a question
const TOKEN = /["“”]([^"“”]+)["“”]|((?:[^\s,;?!—，。、？]|,(?=\d))+)/gu;
const WORD = /[\p{L}\p{N}](?:.*[\p{L}\p{M}\p{N}])?/su; // a token without its outer punctuation
// Han and kana, which the index holds as one word for each character.
export const UNSPACED =
  "\\u3005\\u3040-\\u30ff\\u3400-\\u9fff\\uf900-\\ufaff\\u{20000}-\\u{3ffff}";
const UNSPACED_RUN = new RegExp(`([${UNSPACED}]+)`, "gu");

// Return `text` with a space between the characters of each unspaced run, as it is indexed.
export function separateCharacters(text) {
  return text.replace(UNSPACED_RUN, (run) => ` ${[...run].join(" ")} `).trim();
}

function deduplicateTerms(terms) {
  const entries = terms.map((term) => [`${term.isQuoted} ${term.text.toLowerCase()}`, term]);
  return [...new Map(entries).values()].slice(0, MAX_TERM_COUNT);
}

// Replace each unspaced run of `term` by its bigrams, since its words are not delimited.
function splitUnspacedRuns(term) {
  if (term.isQuoted) return [term];
  const texts = term.text.split(UNSPACED_RUN).flatMap((piece, index) => {
    if (index % 2 === 0) return piece.match(WORD) ?? [];
    const [first, ...rest] = piece;
    return rest.length ? rest.map((character, i) => (rest[i - 1] ?? first) + character) : first;
  });
  return texts.map((text) => ({ ...term, text }));
}

// Return `keywords`, which are matched together first and are empty for a question, and
// `contentTerms`, by which partial matches are ranked. If all terms are stop words, none is dropped.
export function parseQuery(query, { stop_words: stopWords, question_words: questionWords }) {
  const terms = deduplicateTerms(
    [...query.replaceAll("’", "'").matchAll(TOKEN)].flatMap((match) => {
      const [source, phrase, token] = match;
      const word = (phrase ?? token).match(WORD)?.[0];
      if (!word) return [];
      const isQuoted = Boolean(phrase);
      const isLast = match.index + source.length === query.length; // so it may be incomplete
      return { text: isQuoted ? word : word.replace(/'s$/i, ""), isQuoted, isLast };
    }),
  );
  const isUpperCase = (text) => text === text.toUpperCase();
  function isStopWord({ text, isQuoted }) {
    const isAcronym = text.length > 1 && isUpperCase(text) && !isUpperCase(query);
    return stopWords.includes(text.toLowerCase()) && !isQuoted && !isAcronym;
  }
  const contentTerms = terms.filter((term) => !isStopWord(term));
  const hasContent = contentTerms.length > 0;
  const isQuestion =
    hasContent &&
    (/[?？]$/.test(query) ||
      (isStopWord(terms[0]) && questionWords.includes(terms[0].text.toLowerCase())) ||
      terms.length > Math.max(MAX_KEYWORD_COUNT, contentTerms.length));
  return {
    hasContent,
    isQuestion,
    keywords: isQuestion ? [] : terms,
    contentTerms: deduplicateTerms((hasContent ? contentTerms : terms).flatMap(splitUnspacedRuns)),
  };
}
