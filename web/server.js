"use strict";
// The server's page. It uses only the API of openapi.json, and sets users' words only as text.
(function () {
  const byId = (id) => document.getElementById(id);
  const form = byId("compare");
  const link = new URLSearchParams(location.hash.slice(1));
  if (link.has("token")) {
    sessionStorage.token = link.get("token");
    link.delete("token");
    history.replaceState(null, "", "#" + link);
  }
  let operators = [];
  let formats = [];
  let awaited = "";
  let jobsShown = "";
  let doneShown;

  function make(tag, properties, ...children) {
    const element = Object.assign(document.createElement(tag), properties);
    element.append(...children.filter(Boolean));
    return element;
  }

  function complain(text) {
    byId("problem").textContent = text;
    byId("problem").hidden = !text;
  }

  /** For a handler: what goes wrong is shown. */
  const guarded = (action) => async (event) => {
    event?.preventDefault();
    try {
      complain("");
      await action(event);
    } catch (error) {
      complain(error.message);
    }
  };

  async function ask(path, options = {}) {
    const headers = sessionStorage.token ? { Authorization: "Bearer " + sessionStorage.token } : {};
    const response = await fetch("api/" + path, { ...options, headers: { ...headers, ...options.headers } });
    if (response.status === 401) byId("login").hidden = false;
    if (!response.ok) throw new Error((await response.json()).error);
    return response;
  }

  const askJson = async (path, options) => (await ask(path, options)).json();
  const inFormat = (path, format) => `${path}${path.includes("?") ? "&" : "?"}format=${format}`;

  async function download(path, format) {
    const href = URL.createObjectURL(await (await ask(inFormat(path, format))).blob());
    make("a", { href, download: "opgauge." + ({ text: "txt", table: "md" }[format] || format) }).click();
    URL.revokeObjectURL(href);
  }

  async function show(path) {
    byId("report").srcdoc = await (await ask(inFormat(path, "html"))).text();
    byId("report").hidden = false;
    byId("empty").hidden = true;
    byId("downloads").replaceChildren(make("span", { className: "dim" }, "Save as"),
      ...formats.map((format) => make("a", { href: "#", onclick: guarded(() => download(path, format)) }, format)));
  }

  const opener = (path, text) => make("a", { href: "#", onclick: guarded(() => show(path)) }, text);

  function jobItem(job) {
    const isOver = job.state !== "queued" && job.state !== "running";
    const title = `${job.command} ${job.title}`;
    const cancel = guarded(async () => {
      await ask("jobs/" + job.id, { method: "DELETE" });
      await refresh();
    });
    return make("li", { className: job.state },
      make("div", {},
        job.state === "done" ? opener(`jobs/${job.id}/result`, title) : make("span", {}, title),
        make("span", { className: job.state === "failed" ? "bad" : "dim" }, job.state),
        !isOver && make("button", { onclick: cancel }, "Cancel")),
      job.state === "running" && make("progress", {}),
      make("small", { className: "dim" }));
  }

  async function showHistory() {
    const { runs } = await askJson("history");
    byId("history").replaceChildren(...runs.map((run) => make("li", {},
      make("div", {},
        opener("runs/" + run.id, `${run.command} ${run.operators}`),
        make("span", { className: "dim" }, run.date.slice(0, 16).replace("T", " "))),
      make("small", { className: "dim" }, run.answer))));
    const names = new Set(runs.flatMap((run) => run.operators.split(", ")));
    byId("trend").replaceChildren(new Option("over time…", ""), ...[...names].map((name) => new Option(name, name)));
  }

  async function refresh() {
    const { jobs } = await askJson("jobs?last=8");
    // Only a change of state builds the list anew, which would cost a click or the focus.
    const states = jobs.map((job) => job.id + job.state).join();
    if (states !== jobsShown) byId("jobs").replaceChildren(...jobs.map(jobItem));
    jobsShown = states;
    jobs.forEach((job, index) => {
      const item = byId("jobs").children[index];
      item.querySelector("small").textContent = job.message.replace(/^opgauge: /, "");
      item.querySelector("progress")?.setAttribute("value", job.progress);
    });
    if (jobs.some((job) => job.id === awaited && job.state === "done")) {
      await show(`jobs/${awaited}/result`);
      awaited = "";
    }
    const done = jobs.filter((job) => job.state === "done").map((job) => job.id).join();
    if (done !== doneShown) {
      doneShown = done;
      await showHistory().catch((error) => byId("history").replaceChildren(make("li", {}, error.message)));
    }
  }

  async function poll() {
    const LOST = "The server does not answer.";
    try {
      if (!document.hidden) await refresh();
      if (byId("problem").textContent === LOST) complain("");
    } catch {
      complain(LOST);
    }
    setTimeout(poll, 700);
  }

  async function submit(path, options) {
    awaited = (await askJson(path, { method: "POST", ...options })).id;
    await refresh();
  }

  async function upload(files) {
    for (const file of [...files]) await submit("analyze?name=" + encodeURIComponent(file.name), { body: file });
  }

  function chooseOperator() {
    const operator = operators.find((one) => one.name === form.operator.value);
    byId("syntax").textContent = `As in ${operator.shape}. Put spaces between shapes.`;
    form.dtype.replaceChildren(...operator.dtypes.map((name) => new Option(name, name)));
  }

  async function start() {
    const catalog = await askJson("catalog");
    formats = (await askJson("status")).formats.filter((name) => ["html", "json", "csv", "text", "table"].includes(name));
    byId("login").hidden = true;
    operators = catalog.operators;
    form.operator.replaceChildren(...operators.map((one) => new Option(one.name, one.name)));
    chooseOperator();
    byId("impls").append(...catalog.backends.filter((one) => one.available).map((one) =>
      make("label", { title: one.library }, make("input", { type: "checkbox", name: "impl", value: one.name }), " " + one.name)));
    poll();
    if (link.has("run")) await show("runs/" + encodeURIComponent(link.get("run")));
  }

  form.operator.onchange = chooseOperator;
  form.onsubmit = guarded(() => submit("compare", {
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify({
      operators: [form.operator.value],
      shapes: form.shapes.value.split(/\s+/).filter(Boolean),
      dtypes: [form.dtype.value],
      impls: new FormData(form).getAll("impl"),
      threads: Number(form.threads.value) || null,
    }),
  }));
  byId("login").onsubmit = guarded(() => {
    sessionStorage.token = byId("login").token.value;
    return start();
  });
  byId("trend").onchange = guarded(({ target }) => target.value && show("history?op=" + encodeURIComponent(target.value)));
  byId("drop").onchange = guarded(async ({ target }) => {
    await upload(target.files);
    target.value = "";
  });
  document.ondragover = document.ondragleave = (event) => {
    event.preventDefault();
    document.body.classList.toggle("dragging", event.type === "dragover");
  };
  document.ondrop = guarded((event) => {
    document.body.classList.remove("dragging");
    return upload(event.dataTransfer.files);
  });
  const shareTheme = () => byId("report").contentWindow.postMessage(document.documentElement.dataset.theme, "*");
  byId("report").onload = shareTheme;
  addEventListener("theme", shareTheme);
  guarded(start)();
})();
