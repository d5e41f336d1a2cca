// The page's small plots. Each draws in a space 400 wide and 300 high.
const BLUE = "#2a6fb0", RED = "#c8452d", GREY = "#5b6875", FAINT = "#dde2e7";

function penFor(canvas) {
  canvas.width = canvas.clientWidth * devicePixelRatio;
  canvas.height = canvas.width * 0.75;
  const pen = canvas.getContext("2d");
  pen.scale(canvas.width / 400, canvas.width / 400);
  return Object.assign(pen, { font: "14px system-ui", fillStyle: GREY, lineJoin: "round" });
}

function line(pen, points, strokeStyle, lineWidth = 1) {
  pen.beginPath();
  for (const point of points) pen.lineTo(...point);
  Object.assign(pen, { strokeStyle, lineWidth }).stroke();
}

function dot(pen, [x, y], radius, fillStyle) {
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  Object.assign(pen, { fillStyle }).fill();
}

function drawPath(canvas, path, arena) {
  const pen = penFor(canvas);
  if (!path.length) return pen.fillText("No pose source", 150, 150);
  const [x0, y0, x1, y1] = arena ?? [], corners = arena ? [[x0, y0], [x1, y0], [x1, y1], [x0, y1], [x0, y0]] : [];
  const [xs, ys] = [0, 1].map(axis => [...path, ...corners].map(point => point[axis]));
  const [middleX, middleY] = [xs, ys].map(values => (Math.min(...values) + Math.max(...values)) / 2);
  const scale = Math.min(170 / Math.max(Math.max(...xs) - middleX, 0.5), 120 / Math.max(Math.max(...ys) - middleY, 0.4));
  const place = ([x, y]) => [200 + scale * (x - middleX), 140 - scale * (y - middleY)];
  const metres = 10 ** Math.floor(Math.log10(200 / scale));
  line(pen, [[16, 286], [16 + metres * scale, 286]], GREY, 2);
  pen.fillText(`${metres} m`, 24 + metres * scale, 291);
  line(pen, corners.map(place), RED);
  line(pen, path.map(place), BLUE, 2);
  dot(pen, place(path.at(-1)), 5, BLUE);
}

function drawTiming(canvas, milliseconds, length) {
  const pen = penFor(canvas), top = Math.max(2, 2 * Math.ceil(Math.max(...milliseconds) / 2));
  for (const share of [0, 0.5, 1]) {
    line(pen, [[52, 280 - 260 * share], [396, 280 - 260 * share]], FAINT);
    pen.fillText(`${top * share} ms`, 4, 284 - 260 * share);
  }
  line(pen, milliseconds.map((value, i) => [52 + 344 * i / length, 280 - 260 * value / top]), BLUE, 1.5);
}

function drawMap(canvas, speeds, trials) {
  const pen = penFor(canvas);
  if (!speeds.length) return pen.fillText("No repertoire", 155, 150);
  const width = 376 / speeds[0].length, height = 276 / speeds.length, best = Math.max(...speeds.flat());
  const place = ([row, column]) => [12 + (column + 0.5) * width, 288 - (row + 0.5) * height];
  speeds.forEach((cells, row) => cells.forEach((speed, column) => {
    if (speed === null) return;
    const [x, y] = place([row, column]);
    pen.fillStyle = `hsl(210 60% ${90 - 62 * Math.max(speed / best, 0)}%)`;
    pen.fillRect(x - width / 2, y - height / 2, width, height);
  }));
  Object.assign(pen, { textAlign: "center", textBaseline: "middle" });
  trials.forEach((trial, number) => {
    if (!trial.place) return;
    dot(pen, place(trial.place), 11, RED);
    Object.assign(pen, { fillStyle: "white" }).fillText(number + 1, ...place(trial.place));
  });
}
