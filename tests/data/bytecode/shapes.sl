function fresh(n) {
  made = new();
  made.n = 1;
  return made;
}

function inlined(n, sink) {
  sink.first = fresh(n);
  return 1;
}

function several(n, sink) {
  near = new();
  near.n = 2;
  far = new();
  far.n = near.n;
  sink.first = far;
  return 1;
}

function boxes(n, sink) {
  low = n + 1;
  sink.any = n * 4096 + 4096;
  if (low < 0) { sink.any = n + 2; }
  return 1;
}

function repeat(work, sink) {
  n = 0;
  while (n < 4000) {
    work(n, sink);
    n = n + 1;
  }
}

function main() {
  sink = new();
  sink.first = sink;
  sink.any = "text";
  repeat(inlined, sink);
  repeat(several, sink);
  repeat(boxes, sink);
  println("compiled");
  readln();
}
