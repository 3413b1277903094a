// A bar of filters, each of which takes several values, and their place in the query string.
import { createElement } from "./dom.js";

const MAX_UNSEARCHABLE_OPTION_COUNT = 12;
const VIEWPORT_MARGIN_PX = 12;
let filterCount = 0;

// Replace the query parameters for which `isOwned(name)` is true by `entries`.
export function replaceQueryParameters(isOwned, entries) {
  const others = [...new URLSearchParams(location.search)].filter(([name]) => !isOwned(name));
  const url = new URL(location);
  url.search = new URLSearchParams([...others, ...entries]);
  if (url.href !== location.href) history.replaceState(history.state, "", url);
}

// Return the option of `options` that `value` names, ignoring case and word separators if needed.
function findOption(options, value) {
  const normalize = (text) => text.toLowerCase().replace(/[-_]/g, " ");
  return (
    options.find(([other]) => other === value) ??
    options.find(([other]) => normalize(other) === normalize(value))
  );
}

function createOptionSearch(label, optionLabels) {
  const attributes = { type: "search", placeholder: "Find", "aria-label": `Find in ${label}` };
  const input = createElement("input", attributes);
  input.addEventListener("input", () => {
    const text = input.value.trim().toLowerCase();
    for (const option of optionLabels) {
      option.hidden = !option.textContent.toLowerCase().includes(text);
    }
  });
  return input;
}

// A button that discloses a checkbox for each of `options`, which are [value, label] pairs.
// One of `initialValues` that is no option is added, so that it stays visible and can be cleared.
class Filter {
  #label;
  #button;
  #panel;
  #checkboxes;

  constructor({ name, label, options: knownOptions }, initialValues) {
    const options = [...knownOptions];
    const selectedOptions = initialValues
      .filter(Boolean)
      .map((value) => findOption(options, value) ?? options[options.push([value, value]) - 1]);
    this.name = name;
    this.#label = label;
    const optionLabels = options.map((option) => {
      const checkbox = createElement("input", { type: "checkbox", name, value: option[0] });
      checkbox.checked = selectedOptions.includes(option);
      return createElement("label", {}, checkbox, option[1]);
    });
    this.#checkboxes = optionLabels.map((option) => option.firstChild);
    const id = `filter-options-${++filterCount}`;
    const isSearchable = options.length > MAX_UNSEARCHABLE_OPTION_COUNT;
    // The tabindex keeps the focus inside the filter when a label is pressed.
    this.#panel = createElement(
      "div",
      { id, role: "group", "aria-label": label, tabindex: -1 },
      isSearchable && createOptionSearch(label, optionLabels),
      ...optionLabels,
    );
    this.#button = createElement("button", { type: "button", "aria-controls": id });
    const attributes = { class: "filter", "data-filter": name };
    this.element = createElement("div", attributes, this.#button, this.#panel);
    this.#setOpen(false);
    this.#updateButton();
    this.#addListeners();
  }

  get values() {
    return this.#checkboxes.filter(({ checked }) => checked).map(({ value }) => value);
  }

  clear() {
    for (const checkbox of this.#checkboxes) checkbox.checked = false;
    this.#updateButton();
  }

  #addListeners() {
    const closeIfOutside = ({ target }) => this.element.contains(target) || this.#setOpen(false);
    document.addEventListener("pointerdown", closeIfOutside);
    document.addEventListener("focusin", closeIfOutside);
    this.#button.addEventListener("click", () => this.#setOpen(this.#panel.hidden));
    this.element.addEventListener("change", () => this.#updateButton());
    this.element.addEventListener("keydown", (event) => this.#handleKey(event));
  }

  #handleKey(event) {
    const offset = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (offset) {
      this.#setOpen(true);
      const controls = [this.#button, ...this.#panel.querySelectorAll(":not([hidden]) > input")];
      controls[controls.indexOf(event.target) + offset]?.focus();
    } else if (event.key === "Escape" && !this.#panel.hidden) {
      this.#setOpen(false);
      this.#button.focus();
    } else if (event.key === "Enter" && event.target.type === "checkbox") {
      event.target.click();
    } else {
      return;
    }
    event.preventDefault();
    event.stopPropagation();
  }

  #setOpen(isOpen) {
    this.#panel.hidden = !isOpen;
    this.#button.setAttribute("aria-expanded", isOpen);
    if (isOpen) this.#fitPanel();
  }

  // Shift the panel left if it would extend beyond the viewport.
  #fitPanel() {
    const right = this.element.getBoundingClientRect().left + this.#panel.offsetWidth;
    const space = document.documentElement.clientWidth - VIEWPORT_MARGIN_PX - right;
    this.#panel.style.left = `${Math.min(0, space)}px`;
  }

  #updateButton() {
    const selected = this.#checkboxes.filter(({ checked }) => checked);
    const labels = selected.map((checkbox) => checkbox.parentElement.textContent).join(", ");
    this.#button.textContent = labels ? `${this.#label}: ${labels}` : this.#label;
    this.#button.title = labels;
    this.element.toggleAttribute("data-active", selected.length > 0);
    if (!this.#panel.hidden) this.#fitPanel();
  }
}

// Append a filter to `container` for each of `definitions`, set from the query parameter
// `prefix + name`. One without options appears only if that parameter is present.
export function createFilterBar(container, definitions, prefix = "") {
  const parameters = new URLSearchParams(location.search);
  const filters = definitions
    .filter(({ name, options }) => options.length || parameters.get(prefix + name))
    .map((definition) => new Filter(definition, parameters.getAll(prefix + definition.name)));
  container.append(...filters.map(({ element }) => element));
  const getSelection = () =>
    filters.map(({ name, values }) => [name, values]).filter(([, values]) => values.length);
  return {
    getSelection,
    getQueryEntries: () =>
      getSelection().flatMap(([name, values]) => values.map((value) => [prefix + name, value])),
    clear: () => filters.forEach((filter) => filter.clear()),
  };
}
