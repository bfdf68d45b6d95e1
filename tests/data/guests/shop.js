const ledger = [null];

function keeps(i) {
  ledger[0] = { price: i };
}

function check(i) {
  if (i % 4 === 0) throw new Error("sold out");
  return 1;
}

function catches(i) {
  try {
    return check(i);
  } catch (error) {
    return 0;
  }
}

function calls(f) {
  for (let i = 0; i < 2000; i++) f(i);
}

calls(keeps);
calls(catches);

function runsOnce() {
  for (let i = 0; i < 200000; i++) {
    globalThis.last = [i];
    if (i % 5 === 0) globalThis.other = { i };
  }
}

runsOnce();
