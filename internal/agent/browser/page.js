// Runs in an isolated world, which shares the page's elements and none of its scripts.
globalThis[Symbol.for("andon")] ??= (() => {
  const maxElements = 200;
  const interactive = `a[href], button, input:not([type=hidden]), select, textarea, summary, [onclick], [contenteditable=""],
    [contenteditable=true], [role=button], [role=link], [role=checkbox], [role=radio], [role=switch], [role=tab], [role=menuitem], [role=option]`;
  const rows = "tr, li, article, dialog, [role=row], [role=dialog]";
  const buttonTypes = ["submit", "image", "button", "reset"];

  const ids = new WeakMap();
  let lastId = 0;
  // Each element of the latest snapshot, with all that was then true of it.
  let seen = new Map();

  const clip = (text, most) => String(text ?? "").slice(0, most).toWellFormed();
  const tidy = (text, most) => clip(String(text ?? "").replace(/\s+/g, " ").trim(), most);
  // A form's fields hide its own properties: form.action may be an input.
  const ofForm = (form, property) => Reflect.get(HTMLFormElement.prototype, property, form);
  const textOf = (element) => (element instanceof HTMLElement ? Reflect.get(HTMLElement.prototype, "innerText", element) : element?.textContent) ?? "";
  const isField = (element) => element.matches("input, select, textarea") && !buttonTypes.includes(element.type);

  function* find(selector, root = document) {
    for (const element of (root instanceof Element ? Element.prototype : root).querySelectorAll.call(root, "*")) {
      if (Element.prototype.matches.call(element, selector)) yield element;
      if (element.shadowRoot instanceof ShadowRoot) yield* find(selector, element.shadowRoot);
    }
  }

  // A web component's parts belong to what is around the component.
  const hostOf = (element) => (element.getRootNode() instanceof ShadowRoot ? element.getRootNode().host : null);
  const around = (element, selector) => element && (element.closest(selector) ?? around(hostOf(element), selector));
  const slotted = (element) => [...element.querySelectorAll("slot")].flatMap((slot) => slot.assignedNodes({ flatten: true }));

  function roleOf(element) {
    if (element.matches("select")) return "select";
    if (element.matches("[type=checkbox], [type=radio]")) return element.type;
    if (isField(element) || element.isContentEditable) return "textbox";
    return tidy(element.getAttribute("role"), 40) || (element.matches("a[href]") ? "link" : "button");
  }

  function nameOf(element) {
    const shown = isField(element) ? textOf(element.labels?.[0]) : element.matches("input") ? element.value : textOf(element);
    const others = ["aria-label", "placeholder", "title", "alt", "name"].map((attribute) => element.getAttribute(attribute));
    return [shown, slotted(element).map(textOf).join(" "), ...others, element.querySelector("img")?.alt].map((name) => tidy(name, 200)).find(Boolean) ?? "";
  }

  // The form of an element that is in none is all the page's fields, since its script may send any.
  function formOf(element, known) {
    const form = element.form instanceof HTMLFormElement ? element.form : around(element, "form");
    if (!known.has(form)) {
      const fields = [...new Set([...(form ? ofForm(form, "elements") : []), ...find("input, select, textarea", form ?? document)])]
        .filter((field) => isField(field) && (field.checked || !field.matches("[type=checkbox], [type=radio]")))
        .flatMap((field) => (field.matches("select") ? [...field.selectedOptions] : [field]).map(({ value }) => (
          { name: clip(field.name || nameOf(field), 200), value: value.toWellFormed(), secret: field.type === "password" })));
      known.set(form, form || fields.length ? { text: tidy(textOf(form)), fields } : null);
    }
    return known.get(form);
  }

  function describe(element, knownForms) {
    const control = { role: roleOf(element), name: nameOf(element), checked: element.checked === true, disabled: element.matches(":disabled") };
    if (element.matches("select")) {
      control.options = [...element.options].slice(0, 100).map((option) => tidy(option.label, 100));
      control.value = tidy([...element.selectedOptions].map((option) => option.label).join(", "), 500);
    } else if (element.matches("input, textarea, button")) {
      control.value = clip(element.type === "password" ? "•".repeat(element.value.length) : element.value, 500);
    }
    if (element.matches('input[type=password], input[autocomplete$="-password"]')) control.password = true;
    if (element instanceof HTMLAnchorElement) control.href = clip(element.href, 2000);
    if (element.form && ["submit", "image"].includes(element.type)) {
      const url = element.hasAttribute("formaction") ? element.formAction : ofForm(element.form, "action");
      control.submits = { method: (element.formMethod || ofForm(element.form, "method")).toUpperCase(), url: clip(url, 2000) };
    }
    control.near = tidy(textOf(around(element, rows) ?? (element.matches("a[href]") || around(element, "form") ? null : (hostOf(element) ?? element).parentElement)), 200);
    return { control, form: formOf(element, knownForms) };
  }

  const stateOf = (described) => JSON.stringify([location.href, described]);

  // Of too many elements, those nearest the part in view are kept.
  function nearest(elements) {
    const distance = new Map(elements.map((element) => [element, Math.abs(element.getBoundingClientRect().top - innerHeight / 2)]));
    const kept = new Set(elements.toSorted((a, b) => distance.get(a) - distance.get(b)).slice(0, maxElements));
    return elements.filter((element) => kept.has(element));
  }

  function snapshot({ length }) {
    const all = [...find(interactive)].filter((element) => !(element instanceof HTMLFormElement) && element.checkVisibility({ visibilityProperty: true }));
    const knownForms = new Map();
    const forms = [];
    seen = new Map();
    const elements = nearest(all).map((element) => {
      if (!ids.has(element)) ids.set(element, ++lastId);
      const described = describe(element, knownForms);
      seen.set(ids.get(element), { element, state: stateOf(described) });
      if (described.form && !forms.includes(described.form)) forms.push(described.form);
      return { id: ids.get(element), ...described.control, inForm: forms.indexOf(described.form) + 1 };
    });
    return { url: location.href, title: tidy(document.title, 200), ...read({ offset: 0, length }), elements, forms, unlisted: all.length - elements.length };
  }

  function read({ offset, length }) {
    const text = textOf(document.body ?? document.documentElement);
    return { text: clip(text.slice(offset), length), more: Math.max(0, text.length - offset - length) };
  }

  function isCovered(element) {
    const [box] = element.getClientRects();
    const top = box && element.getRootNode().elementFromPoint(box.left + box.width / 2, box.top + box.height / 2);
    const parts = [element, ...(element.labels ?? []), ...slotted(element)];
    return !top || (top !== hostOf(element) && !parts.some((part) => part.contains(top)));
  }

  function announceChange(element) {
    for (const type of ["input", "change"]) element.dispatchEvent(new Event(type, { bubbles: true, composed: true }));
  }

  // Each returns why it did nothing, or nothing.
  const actions = {
    click(element) {
      for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup", "click"]) {
        element.dispatchEvent(new PointerEvent(type, { bubbles: true, cancelable: true, composed: true, view: window, pointerType: "mouse" }));
      }
    },
    type(element, { text }) {
      if (roleOf(element) !== "textbox" || element.readOnly || element.type === "file") return "the element takes no text";
      element.focus();
      element[element.isContentEditable ? "innerText" : "value"] = text;
      announceChange(element);
    },
    select(element, { option: label }) {
      const option = [...(element.options ?? [])].find((each) => tidy(each.label, 100) === label && !each.disabled);
      if (!option) return "the element has no such option";
      element.selectedIndex = option.index;
      announceChange(element);
    },
  };

  // The check and the action share one task, so only the action's own handlers can run after the check.
  function act({ action, id, startBy, ...given }) {
    if (Date.now() >= startBy) return "the permit expired before the action could start";
    const { element, state } = seen.get(id) ?? {};
    if (!element?.isConnected || stateOf(describe(element, new Map())) !== state) return "the page changed as the action was about to start";
    if (element.matches(":disabled")) return "the element is disabled";
    element.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
    if (isCovered(element)) return "something else covers the element";
    return actions[action](element, given) ?? "";
  }

  function scroll(screens) {
    scrollBy({ top: screens * innerHeight, behavior: "instant" });
    return { pixelsAbove: Math.round(scrollY) };
  }

  // Resolves after what an action has queued, such as sending its form.
  const drain = () => new Promise((resolve) => setTimeout(resolve, 0, true));

  return { snapshot, read, act, scroll, drain };
})();
