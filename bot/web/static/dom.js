// Small helpers for the page. Text only ever goes in as text nodes, so it cannot become markup.

export const $ = (selector, within = document) => within.querySelector(selector);
export const $$ = (selector, within = document) => [...within.querySelectorAll(selector)];

export function el(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

export function svg(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

/** Leaves equal text alone, which a screen reader would otherwise read again. */
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

export function clock(seconds) {
  const time = new Date(seconds * 1000).toISOString().slice(11, 19);
  return time.replace(/^(00:0?|0)/, "");
}

export const count = (number, noun) => `${number}\u00a0${noun}${number === 1 ? "" : "s"}`;
export const dotted = (...parts) => parts.filter(Boolean).join(" · ");
export const tempo = (bpm) => bpm && `${Math.round(bpm)} bpm`;

export function describe(session) {
  const when = new Date(session.started_at).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  return dotted(when, clock(session.seconds), count(session.shown, "line"));
}

/** Says whether the view was hidden before. */
export function showView(id) {
  if (!$(`#${id}`).hidden) return false;
  for (const dialog of $$("dialog")) dialog.close();
  for (const view of $$(".view")) view.hidden = view.id !== id;
  scrollTo(0, 0);
  $(`#${id} h1`).focus({ preventScroll: true });
  return true;
}

let toastTimer;

export function toast(text, seconds = 10) {
  $("#toast").textContent = text;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => $("#toast").replaceChildren(), seconds * 1000);
}

/** For a button's handler: what goes wrong is said aloud. */
export const reporting = (work) => async (event) => {
  try {
    await work(event);
  } catch (error) {
    toast(error.message);
  }
};

/** Runs one submission at a time, and shows what goes wrong inside the form. */
export function onSubmit(form, busyLabel, work) {
  const button = $("button:not([type=button])", form);
  const label = button.textContent;
  form.onsubmit = async (event) => {
    event.preventDefault();
    if (button.ariaDisabled === "true") return;
    Object.assign(button, { ariaDisabled: "true", textContent: busyLabel });
    $(".problem", form).textContent = "";
    try {
      const data = new FormData(form);
      await work({ ...Object.fromEntries(data), genre: data.getAll("genre").join(", ") });
    } catch (error) {
      $(".problem", form).textContent = error.message;
    }
    Object.assign(button, { ariaDisabled: null, textContent: label });
  };
}

export function tickGenres(form, genres) {
  for (const box of $$("[name=genre]", form)) box.checked = genres.includes(box.value);
}

export function save(blob, name) {
  const href = URL.createObjectURL(blob);
  el("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
