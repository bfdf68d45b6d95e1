sink = [None, None, None, "a"]


def pair(a):
    return (a, a + 1)


def inlined(i):
    k = i & 63
    sink[0] = pair(k)
    return k


def several(i):
    k = i & 63
    kept = (k, 1)
    sink[0] = (k, 2)
    sink[1] = (kept[0], 3)
    return k


def boxes(i):
    k = i * 0.5
    sink[2] = i * 0.37
    sink[3] = k * 0.11
    return i & 63


def stored(i):
    k = i * 0.25
    sink[2] = k
    return i & 63


def produce(n):
    for k in range(n):
        sink[0] = [k, "é"]
        yield k & 7


def generated(i):
    total = 0
    for k in produce(3):
        total += k
    return total


def comprehended(i):
    sink[1] = [(k, "x") for k in range(3)]
    return i & 63


def wide(i):
    sink[0] = "😀"; sink[1] = (i & 63, 4)
    return i & 63


for f in (inlined, several, boxes, stored, generated, comprehended, wide):
    for i in range(4000):
        f(i)
