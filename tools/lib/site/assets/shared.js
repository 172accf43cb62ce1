// What all the scripts use. `templates.rs` joins the files of this folder into one function, so no name is global.
/* exported OWN_FOLDER, element, all, hasCome */

/** The address of the folder that has the site's own files. */
const OWN_FOLDER = new URL(".", /** @type {HTMLScriptElement} */ (document.currentScript).src).href;

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 */
const element = (tag, properties, ...children) => {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
};

/**
 * @param {string} selector
 * @param {ParentNode} within
 */
const all = (selector, within = document) => /** @type {HTMLElement[]} */ ([...within.querySelectorAll(selector)]);

/** @param {string | undefined} instant */
const hasCome = (instant) => Date.parse(instant ?? "") <= Date.now();
