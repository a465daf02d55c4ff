// Runs in an isolated world, which shares the page's elements and none of its scripts.
globalThis[Symbol.for("andon")] ??= (() => {
  const maxElements = 200;
  const maxHints = 10;
  // A frame that fills its page overflows it by the margins.
  const scrollSlack = 50;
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
  const ofElement = (element, property) => Reflect.get(Element.prototype, property, element);
  const invoke = (element, method, ...given) => Element.prototype[method].call(element, ...given);
  // Each frame has classes of its own, so instanceof does not know its elements.
  const is = (node, kind) => Object.prototype.toString.call(node) === `[object ${kind}]`;
  const isField = (element) => element.matches("input, select, textarea") && !buttonTypes.includes(element.type);

  const isFrame = (element) => invoke(element, "matches", "iframe, frame, object, embed");
  // The browser gives a frame's document only if it has the page's origin.
  const documentIn = (element) => (isFrame(element) && element.contentDocument) || null;
  const isVisible = (element) => invoke(element, "checkVisibility", { visibilityProperty: true });
  const isOnScreen = (frame) => isVisible(frame) && frame.clientWidth > 1 && frame.clientHeight > 1;

  // Looks in open shadow roots, and in the frames that `enters` accepts.
  function* find(selector, root = document, enters = () => true) {
    const inside = Reflect.get(Node.prototype, "nodeType", root) === Node.ELEMENT_NODE ? invoke(root, "querySelectorAll", "*") : root.querySelectorAll("*");
    for (const element of inside) {
      if (invoke(element, "matches", selector)) yield element;
      const inner = ofElement(element, "shadowRoot") ?? (documentIn(element) && enters(element) ? documentIn(element) : null);
      if (inner) yield* find(selector, inner, enters);
    }
  }

  // The parts of a web component or a frame belong to what is around it.
  const hostOf = (element) => (is(element.getRootNode(), "ShadowRoot") ? element.getRootNode().host : null);
  const frameOf = (element) => (element.ownerDocument === document ? null : element.ownerDocument.defaultView?.frameElement);
  const around = (element, selector) => element && (element.closest(selector) ?? around(hostOf(element) ?? frameOf(element), selector));
  const slotted = (element) => [...element.querySelectorAll("slot")].flatMap((slot) => slot.assignedNodes({ flatten: true }));

  // The elements whose innerText would leave out a shadow root, a slot or a frame, each with its
  // text once that has been worked out. Each call from outside finds them anew.
  let composed = new Map();

  function findComposed() {
    composed = new Map();
    for (let element of find("*")) {
      if (!ofElement(element, "shadowRoot") && !isFrame(element) && !is(element, "HTMLSlotElement")) continue;
      for (; element && !composed.has(element); element = Reflect.get(Node.prototype, "parentElement", element)) composed.set(element, null);
    }
  }

  function shownIn(element) {
    if (isFrame(element)) return isOnScreen(element) ? [documentIn(element)?.body].filter(Boolean) : [];
    if (is(element, "HTMLSlotElement") && hostOf(element)) return element.assignedNodes({ flatten: true });
    return [...Reflect.get(Node.prototype, "childNodes", ofElement(element, "shadowRoot") ?? element)];
  }

  function textOf(element) {
    if (!element) return "";
    if (composed.get(element) === null) {
      const shown = getComputedStyle(element).visibility === "visible";
      const textIn = (node) => (is(node, "Text") && shown ? node.data.replace(/\s+/g, " ") : laidOut(node));
      composed.set(element, shownIn(element).map(textIn).join(""));
    }
    if (composed.has(element)) return composed.get(element);
    const isHTML = ofElement(element, "namespaceURI") === "http://www.w3.org/1999/xhtml";
    return isHTML ? Reflect.get(HTMLElement.prototype, "innerText", element) : element.textContent;
  }

  // An element's text, set apart from its neighbours' as it is on the screen.
  function laidOut(node) {
    if (Reflect.get(Node.prototype, "nodeType", node) !== Node.ELEMENT_NODE) return "";
    const { display } = getComputedStyle(node);
    if (display !== "contents" && !invoke(node, "checkVisibility")) return "";
    if (display === "table-cell") return `${textOf(node)}\t`;
    const inline = /^(inline|contents)/.test(display) && !isFrame(node) && !is(node, "HTMLBRElement");
    return inline ? textOf(node) : `\n${textOf(node)}\n`;
  }

  function roleOf(element) {
    if (element.matches("select")) return "select";
    if (element.matches("[type=checkbox], [type=radio]")) return element.type;
    if (isField(element) || element.isContentEditable) return "textbox";
    return tidy(element.getAttribute("role"), 40) || (element.matches("a[href]") ? "link" : "button");
  }

  function nameOf(element) {
    const shown = isField(element) ? textOf(element.labels?.[0]) : element.matches("input") ? element.value : textOf(element);
    const others = ["aria-label", "placeholder", "title", "alt", "name"].map((attribute) => element.getAttribute(attribute));
    return [shown, ...others, element.querySelector("img")?.alt].map((name) => tidy(name, 200)).find(Boolean) ?? "";
  }

  // The form of an element that is in none is all the page's fields, since its script may send any.
  function formOf(element, known) {
    const form = is(element.form, "HTMLFormElement") ? element.form : around(element, "form");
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
    if (is(element, "HTMLAnchorElement")) control.href = clip(element.href, 2000);
    if (element.form && ["submit", "image"].includes(element.type)) {
      const url = element.hasAttribute("formaction") ? element.formAction : ofForm(element.form, "action");
      control.submits = { method: (element.formMethod || ofForm(element.form, "method")).toUpperCase(), url: clip(url, 2000) };
    }
    control.near = tidy(textOf(around(element, rows) ?? (element.matches("a[href]") || around(element, "form") ? null : (hostOf(element) ?? element).parentElement)), 200);
    if (element.ownerDocument !== document) control.frame = clip(element.ownerDocument.URL, 2000);
    return { control, form: formOf(element, knownForms) };
  }

  const stateOf = (described) => JSON.stringify([location.href, described]);

  // Moves a point from a frame's window to the window around it.
  function outOf(frame, { x, y }) {
    const box = frame.getBoundingClientRect();
    const { paddingLeft, paddingTop } = getComputedStyle(frame);
    const scale = box.width / frame.offsetWidth;
    return { x: box.left + scale * (frame.clientLeft + parseFloat(paddingLeft) + x), y: box.top + scale * (frame.clientTop + parseFloat(paddingTop) + y) };
  }

  function topOf(element) {
    let point = element.getBoundingClientRect();
    for (let frame = frameOf(element); frame; frame = frameOf(frame)) point = outOf(frame, point);
    return point.y;
  }

  // Of too many elements, those nearest the part in view are kept.
  function nearest(elements) {
    const distance = new Map(elements.map((element) => [element, Math.abs(topOf(element) - innerHeight / 2)]));
    const kept = new Set(elements.toSorted((a, b) => distance.get(a) - distance.get(b)).slice(0, maxElements));
    return elements.filter((element) => kept.has(element));
  }

  const framesOnScreen = () => [...find("iframe, frame, object, embed", document, isOnScreen)].filter(isOnScreen);

  function unshownFrames() {
    return framesOnScreen().flatMap((frame) => {
      const inner = documentIn(frame);
      const address = frame.src || frame.data || "";
      // A script may have written into a frame that has no document of its own.
      const empty = inner?.URL === "about:blank" && /^https?:/.test(address) && !inner.body?.hasChildNodes();
      const name = ["title", "aria-label", "name", "id"].map((attribute) => tidy(frame.getAttribute(attribute), 100)).find(Boolean) ?? "";
      return inner && !empty ? [] : [{ name, url: clip(address.split(/[?#]/)[0], 200) || "no address", empty }];
    }).slice(0, maxHints);
  }

  function snapshot({ length }) {
    const text = read({ offset: 0, length });
    const all = [...find(interactive, document, isOnScreen)].filter((element) => !is(element, "HTMLFormElement") && isVisible(element));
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
    return { url: location.href, title: tidy(document.title, 200), ...text, elements, forms, unlisted: all.length - elements.length, unshown: unshownFrames() };
  }

  function read({ offset, length }) {
    findComposed();
    const body = document.body ?? document.documentElement;
    const text = composed.has(body) ? textOf(body).replace(/ *\n\s*/g, "\n").trim() : textOf(body);
    return { text: clip(text.slice(offset), length), more: Math.max(0, text.length - offset - length) };
  }

  function isCovered(element) {
    const [box] = element.getClientRects();
    let point = box && { x: box.left + box.width / 2, y: box.top + box.height / 2 };
    const top = point && element.getRootNode().elementFromPoint(point.x, point.y);
    const parts = [element, ...(element.labels ?? []), ...slotted(element)];
    if (!top || (top !== hostOf(element) && !parts.some((part) => part.contains(top)))) return true;
    for (let frame = frameOf(element); frame; frame = frameOf(frame)) {
      point = outOf(frame, point);
      if (!isOnScreen(frame) || frame.getRootNode().elementFromPoint(point.x, point.y) !== frame) return true;
    }
    return false;
  }

  function announceChange(element) {
    for (const type of ["input", "change"]) element.dispatchEvent(new Event(type, { bubbles: true, composed: true }));
  }

  // Each returns why it did nothing, or nothing.
  const actions = {
    click(element) {
      for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup", "click"]) {
        element.dispatchEvent(new PointerEvent(type, { bubbles: true, cancelable: true, composed: true, view: element.ownerDocument.defaultView, pointerType: "mouse" }));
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
    findComposed();
    // An element stays in its document when that has left its frame.
    const isLive = element?.isConnected && element.ownerDocument.defaultView;
    if (!isLive || stateOf(describe(element, new Map())) !== state) return "the page changed as the action was about to start";
    if (element.matches(":disabled")) return "the element is disabled";
    element.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
    if (isCovered(element)) return "something else covers the element";
    return actions[action](element, given) ?? "";
  }

  // A page that does not scroll may be only a surround for frames, and then the largest that can is moved.
  function scroll(screens) {
    const frames = framesOnScreen().filter(documentIn).sort((a, b) => b.clientWidth * b.clientHeight - a.clientWidth * a.clientHeight);
    const view = [window, ...frames.map((frame) => frame.contentWindow)]
      .find((each) => each.document.scrollingElement?.scrollHeight > each.innerHeight + scrollSlack) ?? window;
    view.scrollBy({ top: screens * view.innerHeight, behavior: "instant" });
    return { pixelsAbove: Math.round(view.scrollY) };
  }

  // Resolves after what an action has queued, such as sending its form.
  const drain = () => new Promise((resolve) => setTimeout(resolve, 0, true));

  return { snapshot, read, act, scroll, drain };
})();
