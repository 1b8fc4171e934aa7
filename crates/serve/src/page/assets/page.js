// Fetches the view that the address names, and posts its forms to the API. Views come escaped from the server; any other
// text is set as text.

const main = /** @type {HTMLElement} */ (document.querySelector("main"));
let shown = "";
let latest = 0;
let timer = 0;

/**
 * A cookie would also go to other servers on this machine, so the token stays with this tab.
 * @param {string} path
 * @param {RequestInit} [options]
 */
function call(path, options) {
  const token = (sessionStorage.getItem("token") ?? "").replace(/[^!-~]/g, "");
  return fetch(path, { ...options, headers: { Authorization: `Bearer ${token}` } });
}

/** @param {Response | null} response */
async function refusal(response) {
  /** @type {{message: string, help?: string}[]} */
  const faults = (await response?.json().catch(() => null))?.diagnostics ?? [{ message: "The server cannot be reached." }];
  return warning(faults.map(({ message, help }) => (help ? `${message}: ${help}` : message)).join("\n"));
}

/** @param {string} textContent */
function warning(textContent) {
  return Object.assign(document.createElement("p"), { className: "note bad", role: "alert", textContent });
}

/** The fields of a plan's decision that outlast a correction, each with what it is for. */
function draftFields() {
  const fields = /** @type {HTMLInputElement[]} */ ([...main.querySelectorAll("[name=value], [name=expires_in]")]);
  return fields.map((field) => ({ field, place: new FormData(field.form ?? undefined).get("place") }));
}

/** A value that was typed and not sent is on the screen, but not in the plan. */
function hasUnsentValue() {
  return draftFields().some(({ field, place }) => place && field.value !== field.defaultValue);
}

/** @param {HTMLFormElement} sent */
async function showKeepingDrafts(sent) {
  const drafts = draftFields().filter(({ field }) => field.form !== sent && field.value !== field.defaultValue);
  await show(false);
  for (const { field, place } of draftFields()) {
    field.value = drafts.find((draft) => draft.place === place)?.field.value ?? field.value;
  }
}

/** @param {boolean} isRefresh */
async function show(isRefresh) {
  clearTimeout(timer);
  const given = /^#token=(.+)$/.exec(location.hash);
  if (given) {
    sessionStorage.setItem("token", given[1]);
    history.replaceState(null, "", "#/inbox");
  }
  const view = /^#\/(inbox|runs|requirements|graph|contracts)([/?]|$)/.test(location.hash) ? location.hash.slice(2) : "inbox";
  const [turn, start] = [++latest, performance.now()];
  main.ariaBusy = String(!isRefresh);
  const address = new URL(`/page/${view}`, location.href);
  const response = await call(address.pathname.startsWith("/page/") ? address.href : "/page/inbox").catch(() => null);
  const content = response?.ok ? await response.text() : await refusal(response);
  if (turn !== latest) return;
  main.ariaBusy = "false";
  if (response?.status === 401) {
    const form = /** @type {HTMLTemplateElement} */ (document.getElementById("sign-in"));
    main.replaceChildren(form.content.cloneNode(true));
  } else if (typeof content !== "string") {
    main.replaceChildren(content);
  } else if (!isRefresh || content !== shown) {
    const focused = main.contains(document.activeElement) && document.activeElement?.getAttribute("href");
    main.innerHTML = content;
    [...main.querySelectorAll("a")].find((link) => link.getAttribute("href") === focused)?.focus();
  }
  shown = typeof content === "string" ? content : "";
  document.title = `${main.querySelector("h1")?.textContent ?? "Not shown"} · intentc`;
  for (const link of document.querySelectorAll("nav.top a")) {
    link.ariaCurrent = `#/${view}`.startsWith(link.getAttribute("href") ?? "") ? "page" : null;
  }
  if (!isRefresh) {
    main.focus({ preventScroll: true });
    scrollTo(0, 0);
  }
  // A view that is slow to make is asked for less often.
  const seconds = Number(main.querySelector("[data-refresh]")?.getAttribute("data-refresh"));
  if (seconds) timer = setTimeout(refresh, Math.max(seconds * 1000, 10 * (performance.now() - start)));
}

function refresh() {
  if (document.hidden) timer = setTimeout(refresh, 1000);
  else void show(true);
}

/**
 * @param {HTMLFormElement} form
 * @param {HTMLElement | null} submitter
 */
async function post(form, submitter) {
  /** @type {Record<string, string | number>} */
  const members = "quick" in form.dataset ? { wait: 2 } : {};
  for (const [name, value] of new FormData(form, submitter)) {
    const { dataset } = /** @type {HTMLElement} */ (form.querySelector(`[name="${name}"]`));
    if (value !== "" || !("optional" in dataset)) members[name] = "number" in dataset ? Number(value) : String(value);
  }
  const turn = latest;
  main.querySelector("[role=alert]")?.remove();
  if ("asShown" in form.dataset && hasUnsentValue()) {
    return form.after(warning("A value that you typed is not in this plan. Press Correct beside it, or put it back."));
  }
  main.ariaBusy = "true";
  const response = await call(form.dataset.post ?? "", { method: "POST", body: JSON.stringify(members) }).catch(() => null);
  main.ariaBusy = "false";
  if (turn !== latest) return;
  if (response?.ok) return showKeepingDrafts(form);
  const note = await refusal(response);
  // What was shown is out of date, and the person must see what is there now.
  if (response?.status === 409) await show(false);
  if (form.isConnected) form.after(note);
  else main.prepend(note);
}

main.addEventListener("submit", (event) => {
  event.preventDefault();
  const form = /** @type {HTMLFormElement} */ (event.target);
  const field = (/** @type {string} */ name) => String(new FormData(form).get(name));
  if ("token" in form.dataset) {
    sessionStorage.setItem("token", field("token"));
    void show(false);
  } else if (form.dataset.go) {
    location.hash = `#/${form.dataset.go}?search=${encodeURIComponent(field("search"))}`;
  } else if (main.ariaBusy !== "true") {
    void post(form, event.submitter);
  }
});

// Enter in a reason would press the first button, which accepts, though the reason may be for a rejection.
main.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && event.target instanceof HTMLInputElement && event.target.closest("[data-no-enter]")) {
    event.preventDefault();
  }
});

addEventListener("hashchange", () => void show(false));
void show(false);
