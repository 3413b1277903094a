// The marks that tell simulations from observations, as the macro `render_evidence_mark` writes them.
import { createElement } from "./dom.js";

export function createEvidenceMark(name) {
  return createElement("span", { class: "evidence-mark", "data-evidence": name }, name);
}

// Create the label `scope` of a card, with a mark for each type of evidence that it names.
export function createScope(scope) {
  const pieces = scope.split(/(?<=^| · )(observation|simulation|study)\b/);
  const fragment = new DocumentFragment();
  fragment.append(...pieces.map((text, index) => (index % 2 ? createEvidenceMark(text) : text)));
  return fragment;
}
