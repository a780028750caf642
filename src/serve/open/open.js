
// The student's page. The files are the truth: each field remembers what they last said, and what it showed then.

const slots = all(".slot").map((element) => ({
  element,
  id: element.dataset.slot,
  inputs: all("input, textarea", element),
  seen: undefined,
  shown: "",
  conflict: null,
  isOwn: false, // Whether what it shows was typed in this page.
}));
const slotOf = (element) => slots.find((slot) => slot.element.contains(element));
const isChoice = (slot) => slot.inputs[0].type === "radio";
const typed = (slot) => (isChoice(slot) ? (slot.inputs.find((input) => input.checked)?.value ?? "") : slot.inputs[0].value);
const isUnsaved = (slot) => typed(slot) !== slot.shown;
const inside = (slot, selector) => slot.element.querySelector(selector);

// A verdict is about the text that was checked, and one that was carried is about the answers before it too.
function forgetVerdict(slot) {
  const parts = all(".part:has(input)", slot.element.closest(".exercise"));
  const own = slot.element.closest(".part");
  const later = parts.includes(own) ? parts.slice(parts.indexOf(own)) : [];
  for (const part of [own, ...later.filter((part) => part.querySelector(".carried"))]) {
    part.querySelector(".result").replaceChildren();
  }
  slot.element.closest(".exercise").querySelector(".state").textContent = "";
}

function settle(slot, now, shown) {
  Object.assign(slot, { seen: now.text, shown, conflict: null });
  inside(slot, ".reading").innerHTML = now.reading;
  inside(slot, ".conflict").hidden = true;
  inside(slot, "p.alert").textContent = "";
  slot.element.classList.remove("unsaved");
}

function fill(slot, text, chosen) {
  for (const input of slot.inputs) {
    if (isChoice(slot)) input.checked = input.value === chosen;
    else input.value = text;
    input.disabled = false;
  }
  forgetVerdict(slot);
}

function take(slot, now) {
  if (now.text !== slot.seen || isUnsaved(slot)) {
    // An editor that had the file open from before writes its old copy over what was typed here.
    if (slot.isOwn && typed(slot).trim() && !slot.conflict) {
      inside(slot, ".replaced pre").textContent = typed(slot);
      inside(slot, ".replaced").hidden = false;
      byId("replaced").hidden = false;
    }
    slot.isOwn = false;
    fill(slot, now.text, now.chosen);
  }
  settle(slot, now, typed(slot));
}

async function save(slot) {
  if (!isUnsaved(slot) || slot.conflict) return;
  const text = typed(slot);
  const answer = await ask({ do: "save", slot: slot.id, text, seen: slot.seen });
  if (answer.isSaved) return settle(slot, answer.now, text);
  slot.element.classList.add("unsaved");
  inside(slot, "p.alert").textContent = answer.error ?? "";
  if (answer.error) return;
  slot.conflict = answer.now;
  inside(slot, ".conflict pre").textContent = answer.now.text;
  inside(slot, ".conflict").hidden = false;
}

// Resolves to whether all of them are in the files.
async function saveAll(some) {
  for (const slot of some) await save(slot);
  return !some.some(isUnsaved);
}

async function read() {
  const answer = await ask({ do: "read" });
  if (answer.isLost) return;
  if (answer.error) return void (byId("notes").textContent = answer.error);
  if ((answer.student ?? undefined) !== byId("title").dataset.student) return location.reload();
  if (byId("notes").innerHTML !== answer.notes) byId("notes").innerHTML = answer.notes;
  for (const slot of slots) {
    if (isUnsaved(slot)) await save(slot);
    else take(slot, answer.slots[slot.id]);
  }
}

// `asked` has the parts that show a verdict even when they are blank.
async function check(exercise, parts, asked) {
  const texts = () => slots.filter((slot) => exercise.contains(slot.element)).map(typed).join("\n");
  const before = texts();
  const answer = await ask({ do: "check", parts: parts.map((part) => part.dataset.id) });
  const state = exercise.querySelector(".state");
  if (answer.error) return void (state.textContent = answer.isLost ? "labcheck did not answer." : answer.error);
  const isLab = parts[0].matches(".lab");
  if (!isLab && texts() !== before) return;
  let previous;
  for (const { id, status, html } of answer.verdicts) {
    const part = byId(`part-${id}`);
    const result = part.querySelector(".result");
    result.innerHTML = status !== "missing" || asked.includes(part) ? html : "";
    // One cause, such as a syntax error, is told once.
    const told = all("li > :not(.head)", result);
    const telling = told.map((own) => own.outerHTML).join("");
    if (isLab && telling === previous) told.forEach((own) => own.remove());
    previous = telling;
  }
  if (isLab) exercise.querySelector(".lab-notes").innerHTML = answer.notes;
  const right = all(".result .correct", exercise).length;
  state.textContent = `${right} of ${all(".part", exercise).length} parts right`;
}

function checkFields(exercise, parts, asked) {
  inTurn(async () => {
    const isSaved = await saveAll(slots.filter((slot) => parts.some((part) => part.contains(slot.element))));
    if (isSaved) await check(exercise, parts, asked);
    else exercise.querySelector(".state").textContent = "Not checked, since an answer is not saved.";
  });
}

// A lab may run for long, so it holds up no typing. A save while it runs starts one more run.
async function checkLab(exercise) {
  const parts = all(".lab", exercise);
  if (!parts.length) return;
  exercise.isStale = true;
  if (exercise.matches(".running")) return;
  exercise.classList.add("running");
  while (exercise.isStale) {
    exercise.isStale = false;
    exercise.querySelector(".state").textContent = "Running your code…";
    await check(exercise, parts, parts);
  }
  exercise.classList.remove("running");
}

async function hint(button) {
  const shown = button.parentElement.previousElementSibling;
  const answer = await ask({ do: "hint", id: button.dataset.id, number: shown.children.length });
  if (answer.error) return;
  shown.insertAdjacentHTML("beforeend", answer.html);
  button.firstChild.textContent = answer.isLast ? "No more hints" : "Next hint";
  button.ariaDisabled = answer.isLast;
}

async function handIn() {
  byId("handed").textContent = "Checking what is there…";
  const answer = (await saveAll(slots))
    ? await ask({ do: "hand-in" })
    : { error: `No zip was made, since these are not saved: ${slots.filter(isUnsaved).map((slot) => slot.id).join(", ")}.` };
  if (answer.error) return void (byId("handed").textContent = answer.error);
  const bytes = Uint8Array.from(atob(answer.zip), (letter) => letter.charCodeAt(0));
  const href = URL.createObjectURL(new Blob([bytes], { type: "application/zip" }));
  Object.assign(document.createElement("a"), { href, download: answer.name }).click();
  byId("handed").innerHTML = answer.html;
}

addEventListener("input", ({ target }) => {
  const slot = slotOf(target);
  slot.isOwn = true;
  forgetVerdict(slot);
  inTurn(() => save(slot));
});

addEventListener("keydown", (event) => {
  const { target } = event;
  const isArea = target.matches("textarea");
  if (event.key !== "Enter" || event.isComposing || !slotOf(target) || target.matches("button")) return;
  if (isArea && !event.ctrlKey && !event.metaKey) return;
  const [part, exercise] = [target.closest(".part"), target.closest(".exercise")];
  checkFields(exercise, isArea ? [part] : all(".part:has(input)", exercise), [part]);
});

addEventListener("click", ({ target }) => {
  const button = target.closest("button");
  const [exercise, slot] = [target.closest(".exercise"), slotOf(target)];
  if (button?.matches(".check")) {
    const parts = all(".part:not(.lab)", exercise);
    if (parts.length) checkFields(exercise, parts, parts);
    checkLab(exercise);
  } else if (button?.matches(".hint")) inTurn(() => hint(button));
  else if (button?.id === "hand-in") inTurn(handIn);
  else if (button?.matches(".restore, .dismiss")) {
    const text = inside(slot, ".replaced pre").textContent;
    if (button.matches(".restore")) fill(slot, text, text);
    slot.isOwn = button.matches(".restore");
    inside(slot, ".replaced").hidden = true;
    byId("replaced").hidden = !document.querySelector(".replaced:not([hidden])");
    slot.inputs[0].focus();
    inTurn(() => save(slot));
  } else if (button?.matches(".theirs, .mine")) {
    const now = slot.conflict;
    if (button.matches(".theirs")) take(slot, now);
    else settle(slot, now, null);
    slot.inputs[0].focus();
    inTurn(() => save(slot));
  }
});

let last = {};
follow((stamp, isBack) => {
  if (stamp.all !== last.all || isBack) inTurn(read);
  if (stamp.code !== last.code || isBack) all(".exercise").forEach(checkLab);
  last = stamp;
});
warnBeforeLeaving(() => slots.some(isUnsaved));
