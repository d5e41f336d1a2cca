// Draws a robot on a canvas. A frame is [x, y, z, qx, qy, qz, qw, ...joint angles]; a placement is a 3 x 4 matrix.
const VIEW_TURN = 0.5, VIEW_TILT = 0.55, GRID = 0.1;

const apply = (matrix, point) => matrix.map(row => row[0] * point[0] + row[1] * point[1] + row[2] * point[2] + row[3]);
const compose = (outer, inner) => outer.map(row =>
  [0, 1, 2, 3].map(j => row[0] * inner[0][j] + row[1] * inner[1][j] + row[2] * inner[2][j] + (j === 3 ? row[3] : 0)));

function placement(position, quaternion) {
  const [x, y, z, w] = quaternion.map(value => value / Math.hypot(...quaternion));
  return [
    [1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w), position[0]],
    [2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w), position[1]],
    [2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y), position[2]],
  ];
}

function placeLinks(links, frame) {
  const placed = [placement(frame.slice(0, 3), frame.slice(3, 7))];
  for (const link of links.slice(1)) {
    const half = frame[7 + link.joint] / 2;
    const turn = placement([0, 0, 0], [...link.axis.map(value => value * Math.sin(half)), Math.cos(half)]);
    placed.push(compose(compose(placed[link.parent], link.origin), turn));
  }
  return placed;
}

function frameAt(scene, seconds) {
  const last = scene.frames.length - 1, position = Math.min(seconds / scene.period, last);
  const before = scene.frames[Math.floor(position)], after = scene.frames[Math.ceil(position)];
  // q and -q are the same turn; blend the pair that lie close together.
  const sign = Math.sign([3, 4, 5, 6].reduce((sum, i) => sum + before[i] * after[i], 0)) || 1;
  return before.map((value, i) => value + (position % 1) * ((i >= 3 && i < 7 ? sign : 1) * after[i] - value));
}

function hull(points) {
  const sorted = [...points].sort((a, b) => a[0] - b[0] || a[1] - b[1]);
  const side = ordered => ordered.reduce((chain, p) => {
    while (chain.length > 1) {
      const [a, b] = chain.slice(-2);
      if ((b[0] - a[0]) * (p[1] - a[1]) > (b[1] - a[1]) * (p[0] - a[0])) break;
      chain.pop();
    }
    return [...chain, p];
  }, []);
  return [...side(sorted), ...side(sorted.reverse())];
}

// `colourOf(link)` paints each link; `trail` is a list of earlier frames.
function drawRobot(canvas, links, frame, colourOf, trail = []) {
  const width = canvas.width = canvas.clientWidth * devicePixelRatio, height = canvas.height = width * 0.75;
  const pen = canvas.getContext("2d"), placed = placeLinks(links, frame);
  const solids = links.flatMap((link, i) => link.solids.map(solid =>
    ({ link, radius: solid.radius, points: solid.points.map(point => apply(placed[i], point)) })));
  canvas.reach ??= Math.max(0.1, ...solids.flatMap(s => s.points.map(p => Math.hypot(p[0] - frame[0], p[1] - frame[1]))));
  const scale = width * 0.36 / canvas.reach, [cos, sin] = [Math.cos(VIEW_TURN), Math.sin(VIEW_TURN)];
  const project = ([x, y, z]) => {
    const across = (x - frame[0]) * cos + (y - frame[1]) * sin, away = (y - frame[1]) * cos - (x - frame[0]) * sin;
    const up = away * Math.sin(VIEW_TILT) + z * Math.cos(VIEW_TILT);
    return [width / 2 + scale * across, height * 0.6 - scale * up, away * Math.cos(VIEW_TILT) - z * Math.sin(VIEW_TILT)];
  };
  const trace = (points, colour, thickness, fill) => {
    pen.beginPath();
    for (const [x, y] of points) pen.lineTo(x, y);
    Object.assign(pen, { strokeStyle: colour, fillStyle: colour, lineWidth: thickness, lineCap: "round", lineJoin: "round" });
    pen.stroke();
    if (fill) pen.fill();
  };

  const span = canvas.reach * 3, [x0, y0] = frame.map(value => Math.round(value / GRID) * GRID);
  for (let step = -Math.ceil(span / GRID) * GRID; step <= span; step += GRID) {
    trace([project([x0 + step, y0 - span, 0]), project([x0 + step, y0 + span, 0])], "#dde2e7", 1);
    trace([project([x0 - span, y0 + step, 0]), project([x0 + span, y0 + step, 0])], "#dde2e7", 1);
  }
  for (const { points, radius } of solids) {
    trace(hull(points.map(([x, y]) => project([x, y, 0]))), "#d5dae0", 2 * radius * scale + 1, true);
  }
  trace(trail.map(([x, y]) => project([x, y, 0])), colourOf(links[0]), 2 * devicePixelRatio);

  const depth = solid => solid.points.reduce((sum, point) => sum + project(point)[2], 0) / solid.points.length;
  for (const { link, points, radius } of solids.sort((a, b) => depth(b) - depth(a))) {
    const corners = points.map(project), outline = hull(corners), edge = 1.5 * devicePixelRatio;
    trace(outline, "#1d2630", 2 * radius * scale + edge * 1.5, true);
    trace(outline, colourOf(link), Math.max(2 * radius * scale, 0.01), true);
    if (corners.length === 8) {
      // A box: the three edges that meet at its nearest corner.
      const near = corners.indexOf(corners.reduce((a, b) => (b[2] < a[2] ? b : a)));
      for (const bit of [1, 2, 4]) trace([corners[near], corners[near ^ bit]], "#1d263088", edge / 2);
    }
  }
}
