const $ = id => document.getElementById(id), all = selector => [...document.querySelectorAll(selector)];
const element = (tag, properties, ...children) => {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
};
const LEASE = crypto.getRandomValues(new Uint32Array(2)).join("-"), MOTIONS = ["start", "recover", "learn"];
const SILENCE = 2500, PUT_BACK = 0.3, PATH_POINTS = 4000, TIMING_POINTS = 240;
let robot, latest, frame, goals, leased = false;
const path = [], lateness = [], drawn = {};

const request = (name, options) => fetch(`api/${name}`, {
  ...options, headers: { "Content-Type": "application/json", Authorization: `Bearer ${sessionStorage.token ?? ""}` },
});

function notify(text) {
  Object.assign($("notice"), { textContent: text, hidden: !text });
}

async function send(command, body = {}) {
  leased ||= MOTIONS.includes(command);
  try {
    const sent = MOTIONS.includes(command) ? { ...body, lease: LEASE } : body;
    const response = await request(command, { method: "POST", body: JSON.stringify(sent), signal: AbortSignal.timeout(6000) });
    notify(response.ok ? "" : (await response.json()).detail);
  } catch {
    notify(`"${command}" did not reach the robot. If it must stop, cut its power.`);
  }
}

// Redraws a part only when what it shows has changed, which also keeps an open menu open.
function onChange(part, value, draw) {
  if (drawn[part] !== (drawn[part] = JSON.stringify(value))) draw();
}

function introduce(about) {
  robot = about;
  $("name").textContent = document.title = robot.name;
  $("damage").hidden = robot.backend === "dynamixel" || !Object.keys(robot.legs).length;
  $("leg").replaceChildren(...Object.keys(robot.legs).map(leg => new Option(leg, leg)));
  $("joints").replaceChildren(...robot.joints.map(joint => element("tr", {}, element("td", { title: joint }, joint),
    element("td", { className: "track" }, element("i"), element("b")), element("td"), element("td"))));
  frame = [0, 0, robot.height, 0, 0, 0, 1, ...robot.stand];
}

function showState(state, reason) {
  document.body.dataset.state = state;
  $("state").textContent = { estop: "emergency stop", offline: "link down" }[state] ?? state;
  $("reason").textContent = reason;
  for (const control of all("[data-in]")) control.disabled = !control.dataset.in.split(" ").includes(state);
}

function show(status) {
  const { tick, trials, events } = status, isNew = status.ticks !== latest?.ticks;
  latest = status;
  const disk = status.disk_trouble ? `Disk: ${status.disk_trouble}` : "";
  showState(status.state, [status.reason, status.progress && `Now: ${status.progress}.`, disk].join(" "));
  document.querySelector("[data-command=resume]").hidden = status.awaiting !== "resume";
  $("measure").hidden = status.awaiting !== "measure";
  $("torque").textContent = status.unreleased.length && !status.torque ? "release unconfirmed" : `torque ${status.torque ? "on" : "off"}`;
  $("ticks").textContent = `${status.missed_ticks} of ${status.ticks} missed`;
  onChange("gait", [status.gait, status.gaits], () =>
    $("gait").replaceChildren(...status.gaits.map(name => new Option(name, name, false, name === status.gait))));
  onChange("events", events, () => $("events").replaceChildren(...events.toReversed().map(event =>
    element("li", { className: event.fault ? "troubled" : "" },
      element("time", {}, new Date(1000 * event.time).toLocaleTimeString([], { hour12: false })), event.message))));
  onChange("map", [trials, innerWidth], () => {
    drawMap($("map"), robot.map, trials);
    $("trials").textContent = trials.map((trial, i) => `${i + 1}: ${trial.score.toFixed(3)} m/s`).join(", ")
      || "Each dot is a gait of the repertoire. Darker is faster.";
  });
  if (tick && isNew) showTick(tick, status);
}

function showTick(tick, status) {
  const troubled = robot.joints.map((joint, i) => tick.position[i] === null || status.troubled.includes(joint));
  [...$("joints").rows].forEach((row, i) => {
    const [goal, position] = row.cells[1].children, silent = tick.position[i] === null;
    const along = angle => `${Math.min(100, Math.max(0, 100 * (angle - robot.lower[i]) / (robot.upper[i] - robot.lower[i])))}%`;
    row.className = troubled[i] ? "troubled" : "";
    goal.style.left = along((goals ?? tick.goals)[i]);
    position.style.left = along(tick.position[i]);
    goal.hidden = position.hidden = silent;
    row.cells[2].textContent = silent ? "silent" : `${tick.temperature[i].toFixed(0)} °C`;
    row.cells[3].textContent = silent ? "" : `${tick.voltage[i].toFixed(1)} V`;
  });
  goals = tick.goals;  // the next reading answers these
  const base = tick.base_position && !robot.mounted ? [...tick.base_position, ...tick.base_orientation] : frame.slice(0, 7);
  frame = [...base, ...tick.position.map((angle, i) => angle ?? frame[7 + i])];
  const [x, y] = tick.base_position ?? [], [lastX, lastY] = path.at(-1) ?? [];
  if (Math.hypot(x - lastX, y - lastY) > PUT_BACK) path.length = 0;
  if (tick.base_position && (status.torque || !path.length)) path.push(tick.base_position);
  lateness.push(1000 * tick.lateness);
  path.splice(0, path.length - PATH_POINTS);
  lateness.splice(0, lateness.length - TIMING_POINTS);
  $("walked").textContent = tick.base_position ? `at ${tick.base_position.slice(0, 2).map(v => v.toFixed(2)).join(", ")} m` : "not tracked";
  drawRobot($("robot"), robot.links, frame, link => (link.parent === null ? BLUE : troubled[link.joint] ? RED : "#aeb9c4"), path.slice(-80));
  drawPath($("path"), path, status.arena);
  drawTiming($("timing"), lateness, TIMING_POINTS);
}

// A link can die without closing, so silence counts as losing it.
async function listen() {
  const link = new AbortController();
  let timer = setTimeout(() => link.abort(), 2 * SILENCE), text = "";
  const about = await request("robot", { signal: link.signal });
  $("login").hidden = about.status !== 401;
  if (!about.ok) return;
  introduce(await about.json());
  const reader = (await request("telemetry", { signal: link.signal })).body.pipeThrough(new TextDecoderStream()).getReader();
  for (let chunk; !(chunk = await reader.read()).done;) {
    clearTimeout(timer);
    timer = setTimeout(() => link.abort(), SILENCE);
    const messages = (text + chunk.value).split("\n\n");
    text = messages.pop();
    if (messages.length) show(JSON.parse(messages.at(-1).slice("data:".length)));
  }
}

async function keepListening() {
  for (;;) {
    await listen().catch(() => {});
    showState("offline", $("login").hidden ? "No news from the robot. What is shown is old, and the buttons may not reach it." : "This robot needs its token.");
    await new Promise(resume => setTimeout(resume, 1000));
  }
}

for (const button of all("[data-command]")) button.onclick = () => send(button.dataset.command);
for (const button of all("[data-damage]")) button.onclick = () => send("damage", { spec: button.dataset.damage.replace("LEG", () => $("leg").value) });
$("gait").onchange = () => send("gait", { name: $("gait").value });
$("login").onsubmit = event => { event.preventDefault(); sessionStorage.token = event.target.token.value; };
$("measure").onsubmit = event => {
  event.preventDefault();
  send("measure", { forward: Number(event.target.forward.value), left: Number(event.target.left.value) });
  event.target.reset();
};
setInterval(() => leased && !document.hidden && document.body.dataset.state !== "offline"
  && request("heartbeat", { method: "POST", body: JSON.stringify({ lease: LEASE }) }).catch(() => {}), 700);
keepListening();
