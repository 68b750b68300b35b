// Where a page's links lead, for a judge that follows them.

/** @param {HTMLAnchorElement} link */
function linkKind(link) {
  if (link.matches("[download]")) return "file";
  if (link.matches("[data-method], [data-turbo-method], [data-confirm], [data-turbo-confirm]"))
    return "action";
  // A closed menu takes no clicks either, but its links work once it is open.
  const takesNoClicks =
    styleOf(link).pointerEvents === "none" &&
    link.checkVisibility({ opacityProperty: true, visibilityProperty: true }) &&
    !whyUnseen(link, "click") &&
    styleOf(lineage(link)[2] ?? document.documentElement).pointerEvents !== "none";
  const isMarked = link.matches("[disabled], .disabled, li.disabled > *");
  return isDisabled(link) || isMarked || takesNoClicks ? "disabled" : "page";
}

/** Those of closed menus are among them. */
function allLinks() {
  return roots
    .flatMap((root) => [...root.querySelectorAll("a[href]")])
    .filter((anchor) => anchor instanceof HTMLAnchorElement)
    .map((link) => ({ url: link.href, words: tidy(link.text).slice(0, 80), kind: linkKind(link) }));
}

/**
 * The other page that a link leads to. Null for anything else, such as a link that a script gives its meaning.
 * @param {number} number
 */
function destinationOf(number) {
  const link = elementOf(number);
  if (!(link instanceof HTMLAnchorElement) || !link.protocol.startsWith("http")) return null;
  return link.href.split("#")[0] === location.href.split("#")[0] ? null : link.href;
}
