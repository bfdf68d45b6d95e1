const rows = [0, 1, 2].map(id => ({ id, weight: 0.5 }));
const weights = () => rows.map(row => row.weight);
for (let i = 0; i < 20000; i++) weights();

// Few of the helper's calls are of `keep`, but half of `often`'s are.
let kept;
const keep = x => { kept = { x }; }, drop = x => {};
const helper = (f, x) => f(x);
for (let i = 0; i < 2000000; i++) helper(drop, i);
const through = x => helper(keep, x);
function often(f, x) { f(x); }
for (let i = 0; i < 15000; i++) often(i & 1 ? through : drop, i);
