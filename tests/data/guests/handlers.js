var kept;
// irlsp: expect no allocation
function once(n) { kept = [n]; return 1; }
// irlsp: expect no allocation, boxing
function masks(n) { return n & 3; }
// irlsp: expect no allocation
function keeps(n) {
  for (let i = 0; i < 2; i++) kept = { id: i };
  return 1;
}
