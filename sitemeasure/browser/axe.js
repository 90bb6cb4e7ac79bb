// Runs in the page after axe-core, and returns what checks.Failure holds.
// Frames are left out: as a rule they are another site's.
async () => {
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
        failures.set(key, { ...cause, ...about, impact, html: html.slice(0, 300) });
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
