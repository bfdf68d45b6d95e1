// One small function for each thing that irlsp reports, and two with nothing to report.

class Vec {
  constructor(x, y) {
    this.x = x;
    this.y = y;
  }
}

const world = { last: null, energy: "unknown" };

function escapes(i) {
  const v = new Vec(i, i + 1);
  world.last = v;
  return v.x & 63;
}

function staysLocal(i) {
  const v = new Vec(i, i + 1);
  return (v.x + v.y) & 63;
}

function boxes(i) {
  world.energy = i * 0.5 + 0.25;
  return i & 63;
}

const forces = [(n) => n + 1, (n) => n + 2, (n) => n + 3, (n) => n + 4];
for (let k = 5; k <= 16; k++) {
  forces.push(new Function("n", `return n + ${k};`));
}

function dispatch(i) {
  const force = forces[i & 15];
  return force(i & 31);
}

function clean(i) {
  return (i * 3 + 1) & 63;
}

for (const run of [escapes, staysLocal, boxes, dispatch, clean]) {
  let total = 0;
  for (let i = 0; i < 30000; i++) {
    total += run(i);
  }
  console.log(run.name, total);
}
