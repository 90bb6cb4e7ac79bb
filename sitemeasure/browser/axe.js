// Runs in the page after axe-core, and returns what checks.Failure holds.
// Frames are left out: as a rule they are another site's.
async (mostAlike) => {
  // Contrast takes four fifths of axe-core's time, and the same text in the same colours needs no
  // thousandth test. Past `mostAlike` such elements, the rest are marked and left out of that rule.
  const REPEAT = "data-sitemeasure-repeat";
  const backdrops = new Map(); // by element: what shows through behind its text
  const numbers = new Map();
  const numbered = (key) => numbers.get(key) ?? numbers.set(key, numbers.size).get(key);
  const alike = new Map();
  for (const element of mostAlike ? document.querySelectorAll("*") : []) {
    const { parentElement: parent, childNodes } = element;
    const style = getComputedStyle(element);
    // An element that is out of the flow may lie over anything.
    const mayOverlap = style.position === "absolute" || style.position === "fixed";
    const behind = mayOverlap ? `over ${backdrops.size}` : backdrops.get(parent);
    const paint = [style.backgroundColor, style.backgroundImage, style.opacity, element.ariaDisabled];
    backdrops.set(element, numbered([behind, ...paint].join()));
    const hasWords = (node) => node.nodeType === Node.TEXT_NODE && /[\p{L}\p{N}]{2}/u.test(node.data);
    if (!element.checkVisibility({ visibilityProperty: true })) continue;
    const cause = [element.localName, element.classList[0], parent?.localName];
    const look = [backdrops.get(element), style.color, style.fontSize, style.fontWeight];
    const key = [...cause, ...look, style.textShadow, [...childNodes].some(hasWords)].join();
    alike.set(key, (alike.get(key) ?? 0) + 1);
    if (alike.get(key) > mostAlike) element.setAttribute(REPEAT, "");
  }
  axe.configure({ rules: [{ id: "color-contrast", selector: `*:not([${REPEAT}])` }] });

  const options = { resultTypes: ["violations"], elementRef: true, selectors: false };
  const { violations } = await axe.run(document, { ...options, iframes: false, preload: false });
  const failures = new Map();
  for (const rule of violations) {
    for (const { element, html, impact } of rule.nodes) {
      const cause = {
        rule: rule.id,
        tag: element.localName,
        first_class: element.classList[0] ?? "",
        parent: element.parentElement?.localName ?? "",
      };
      const key = JSON.stringify(cause);
      if (!failures.has(key)) {
        const about = { help: rule.help, help_url: rule.helpUrl, rule_tags: rule.tags };
        const source = html.replaceAll(` ${REPEAT}=""`, "").slice(0, 300);
        failures.set(key, { ...cause, ...about, impact, html: source });
      }
    }
  }
  const isMissing = (link) => {
    try {
      return !link.sheet.cssRules;
    } catch {
      return true;
    }
  };
  const sheets = [...document.querySelectorAll("link[rel=stylesheet i][href]:not([disabled])")];
  return {
    checker: `axe-core ${axe.version}`,
    failures: [...failures.values()].slice(0, 1000),
    // The rules of another origin's sheet cannot be read, loaded or not.
    lacks_styles: sheets.some((link) => link.href.startsWith(`${origin}/`) && isMissing(link)),
  };
}
