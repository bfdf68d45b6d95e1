const rows = [0, 1, 2].map(id => ({ id, weight: 0.5 }));
const weights = () => rows.map(row => row.weight);
for (let i = 0; i < 20000; i++) weights();
