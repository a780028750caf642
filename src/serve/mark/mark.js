
// The marking page. The server draws each screen; this sends what the marker does, and keeps what they have typed.

const stage = byId("screen");
const drafts = new Map(); // Unsaved text, and ticks that were changed, by field.
const folds = new Map(); // Whether each fold was left open.
let place = { view: "questions" };
let names = false;
let hasKeys = true;
let stamp;
let typedAhead = 0; // Keys that wait their turn.

const isText = (element) => element?.matches("input[type=text]");
const hasDraft = (form) => all("input", form).some((input) => drafts.has(input.id));

// Resolves to whether it was done. `form` is the one whose text is being saved.
async function send(request, form) {
  const version = byId("marks")?.dataset.version;
  if (request.do === "publish" || request.do === "choose") byId("said").textContent = "Working…";
  const answer = await ask({ place, names, version, ...request });
  if (form && !answer.error) all("input[type=text]", form).forEach((input) => drafts.delete(input.id));
  byId("error").textContent = answer.error ?? "";
  byId("said").textContent = answer.said ?? "";
  if (answer.html) draw(answer);
  return !answer.error;
}

function draw(answer) {
  const hasMoved = JSON.stringify(answer.place) !== JSON.stringify(place);
  const isSameStudent = place.view === "student" && place.key === answer.place.key;
  const focused = document.activeElement;
  ({ place, stamp } = answer);
  stage.innerHTML = answer.html;
  for (const input of all("input").filter((input) => drafts.has(input.id))) {
    input[isText(input) ? "value" : "checked"] = drafts.get(input.id);
    const saved = Object.assign(document.createElement("span"), { textContent: `Saved now: ${input.defaultValue}` });
    if (isText(input) && input.defaultValue) input.after(saved);
  }
  for (const fold of all("details").filter((fold) => folds.has(fold.id))) fold.open = folds.get(fold.id);
  byId("keys").ariaPressed = hasKeys;
  const address = "#" + new URLSearchParams({ place: JSON.stringify(place) });
  history[hasMoved && location.hash !== address ? "pushState" : "replaceState"](null, "", address);
  if (hasMoved && !isSameStudent) scrollTo(0, 0);
  const same = hasMoved ? null : byId(focused.id);
  (same ?? stage.querySelector("h1")).focus({ preventScroll: true });
}

async function submit(form) {
  const request = JSON.parse(form.dataset.do);
  for (const [name, value] of new FormData(form)) {
    if (Array.isArray(request[name])) request[name].push(value);
    else request[name] = value;
  }
  return send(request, form);
}

// A score or a comment that was typed is saved before anything else is done.
async function saveTyped(except) {
  for (const id of all("[data-autosave]").filter((form) => form !== except && hasDraft(form)).map((form) => form.elements[0].id)) {
    if (!(await submit(byId(id).form))) return false;
  }
  return true;
}

async function press(button) {
  const request = JSON.parse(button.dataset.do);
  if (request.do === "undo") all("[data-autosave] input").forEach((input) => drafts.delete(input.id));
  if (await saveTyped()) await send(request);
}

async function save(form) {
  const id = form.querySelector("input")?.id;
  if (!(await saveTyped(form))) return;
  const done = await submit(byId(id)?.form ?? form);
  if (done && isText(document.activeElement)) stage.querySelector("h1").focus({ preventScroll: true });
}

async function use(control) {
  if (control.id === "names") {
    names = !names;
    await send({ do: "show" });
  } else if (isText(control)) {
    control.focus();
    control.select();
  } else if (control.matches("summary")) {
    control.click();
    control.focus();
  } else if (control.dataset.do) await press(control);
  else await save(control.form);
}

// Keys wait their turn too, so each means what it would have meant had the screen been drawn at once.
async function strike(key) {
  const focused = document.activeElement;
  if (!isText(focused)) {
    const shortcut = { ArrowLeft: "k", ArrowRight: "j" }[key] ?? key.toLowerCase();
    const control = all("[data-key]:not(:disabled)").find((own) => own.dataset.key === shortcut);
    if (control && hasKeys) await use(control);
  } else if (key === "Enter") await save(focused.form);
  else if (key === "Tab") focused.form.elements[[...focused.form.elements].indexOf(focused) + 1]?.focus();
  else if (key === "Escape") {
    drafts.delete(focused.id);
    focused.value = focused.defaultValue;
    stage.querySelector("h1").focus({ preventScroll: true });
  } else if (key.length === 1 || key === "Backspace") {
    const start = focused.selectionStart - (key === "Backspace" && focused.selectionStart === focused.selectionEnd ? 1 : 0);
    focused.setRangeText(key === "Backspace" ? "" : key, Math.max(start, 0), focused.selectionEnd, "end");
    drafts.set(focused.id, focused.value);
  }
}

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || !hasKeys) return;
  const { key, target } = event;
  const isForText = key.length === 1 || ["Enter", "Escape", "Backspace", "Tab"].includes(key);
  const isShortcut = /^([a-z0-9]|ArrowLeft|ArrowRight)$/i.test(key);
  if (typedAhead ? isForText || isShortcut : isText(target) ? key === "Escape" || key === "Enter" : isShortcut) {
    event.preventDefault();
    if (event.repeat && !typedAhead && !/^(j|k|Arrow)/.test(key)) return;
    typedAhead += 1;
    inTurn(() => strike(key).finally(() => (typedAhead -= 1)));
  }
});


stage.addEventListener("click", (event) => {
  const button = event.target.closest("button[type=button]");
  if (button?.id === "keys") {
    button.ariaPressed = hasKeys = !hasKeys;
    document.body.classList.toggle("no-keys", !hasKeys);
  } else if (button) inTurn(() => use(button));
});
stage.addEventListener("submit", (event) => {
  event.preventDefault();
  inTurn(() => save(event.target));
});
stage.addEventListener("input", ({ target }) => {
  if (!isText(target)) drafts.set(target.id, target.checked);
  else if (target.value === target.defaultValue) drafts.delete(target.id);
  else drafts.set(target.id, target.value);
});
stage.addEventListener("toggle", ({ target }) => folds.set(target.id, target.open), true);

function showAddress() {
  const named = new URLSearchParams(location.hash.slice(1)).get("place");
  inTurn(async () => (await saveTyped()) && send({ do: "show", place: named ? JSON.parse(named) : place }));
}
addEventListener("popstate", showAddress);
showAddress();

// While the marker types, the screen stays as they saw it, so that a change made elsewhere shows as a conflict.
const isTyping = () => isText(document.activeElement) || all("[data-autosave]").some(hasDraft);
let tried;
follow((now) => {
  const text = JSON.stringify(now);
  if (waiting || isTyping() || text === JSON.stringify(stamp) || text === tried) return;
  tried = text;
  inTurn(async () => {
    const answer = await ask({ do: "show", place, names });
    if (answer.html && !isTyping() && JSON.stringify(answer.stamp) !== JSON.stringify(stamp)) draw(answer);
    else tried = answer.html ? undefined : tried;
    if (answer.error) byId("error").textContent = answer.error;
  });
});
warnBeforeLeaving(() => waiting > 0 || all("input[type=text]").some((input) => drafts.has(input.id)));
