// Adds up what the large items of each order cost.

function largeTotal(items) {
  return items.map((item) => item.price * item.count).filter((cost) => cost > 100).reduce((a, b) => a + b, 0);
}

const orders = [];
for (let i = 0; i < 100; i++) {
  const items = [];
  for (let k = 0; k < 5 + (i % 20); k++) {
    items.push({ price: 10 + ((i * k) % 90), count: 1 + (k % 4) });
  }
  orders.push(items);
}

function dayTotal() {
  let total = 0;
  for (let i = 0; i < orders.length; i++) {
    total += largeTotal(orders[i]);
  }
  return total;
}

let total = 0;
for (let day = 0; day < 100000; day++) {
  total = dayTotal();
}
console.log(total);
