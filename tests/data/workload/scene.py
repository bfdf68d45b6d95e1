"""A ray tracer, a calculator and a path finder, written with no thought for the JIT."""

import heapq
import math
import sys
import time


class Vector:
    def __init__(self, x, y, z):
        self.x = x
        self.y = y
        self.z = z

    def __add__(self, other):
        return Vector(self.x + other.x, self.y + other.y, self.z + other.z)

    def __sub__(self, other):
        return Vector(self.x - other.x, self.y - other.y, self.z - other.z)

    def scale(self, factor):
        return Vector(self.x * factor, self.y * factor, self.z * factor)

    def dot(self, other):
        return self.x * other.x + self.y * other.y + self.z * other.z

    def unit(self):
        return self.scale(1.0 / math.sqrt(self.dot(self)))


class Hit:
    def __init__(self, distance, shape):
        self.distance = distance
        self.shape = shape


class Sphere:
    def __init__(self, centre, radius, shine):
        self.centre = centre
        self.radius = radius
        self.shine = shine

    def intersect(self, origin, direction):
        offset = self.centre - origin
        along = offset.dot(direction)
        inside = self.radius * self.radius - (offset.dot(offset) - along * along)
        if along < 0.0 or inside < 0.0:
            return None
        return Hit(along - math.sqrt(inside), self)

    def normal(self, point):
        return (point - self.centre).unit()


class Floor:
    shine = 0.25

    def intersect(self, origin, direction):
        if direction.y >= 0.0:
            return None
        return Hit(-origin.y / direction.y, self)

    def normal(self, point):
        return Vector(0.0, 1.0, 0.0)


SHAPES = [Floor()] + [Sphere(Vector(k - 2.0, 1.0, 4.0 + k % 2), 0.8, 0.5) for k in range(5)]
LIGHT = Vector(-3.0, 6.0, 0.0)


def nearest(origin, direction):
    best = None
    for shape in SHAPES:
        hit = shape.intersect(origin, direction)
        if hit is not None and hit.distance > 1e-6:
            if best is None or hit.distance < best.distance:
                best = hit
    return best


def trace(origin, direction, depth):
    hit = nearest(origin, direction)
    if hit is None:
        return 0.1
    point = origin + direction.scale(hit.distance)
    normal = hit.shape.normal(point)
    light = max(0.0, normal.dot((LIGHT - point).unit()))
    if depth > 0:
        bounce = direction - normal.scale(2.0 * normal.dot(direction))
        light += hit.shape.shine * trace(point, bounce, depth - 1)
    return light


def render_row(y, width):
    eye = Vector(0.0, 1.5, -1.0)
    row = []
    for x in range(width):
        direction = Vector(x / width - 0.5, 0.3 - y / width, 1.0).unit()
        row.append(trace(eye, direction, 2))
    return row


def tokenize(text):
    tokens = []
    at = 0
    while at < len(text):
        if text[at].isdigit():
            start = at
            while at < len(text) and text[at].isdigit():
                at += 1
            tokens.append(("number", int(text[start:at])))
        else:
            tokens.append(("operator", text[at]))
            at += 1
    return tokens


OPERATORS = {
    "+": lambda a, b: a + b,
    "-": lambda a, b: a - b,
    "*": lambda a, b: a * b,
    "/": lambda a, b: a // b,
    "%": lambda a, b: a % b,
    "&": lambda a, b: a & b,
}


def evaluate(tokens):
    total = tokens[0][1]
    for at in range(1, len(tokens), 2):
        operate = OPERATORS[tokens[at][1]]
        total = operate(total, tokens[at + 1][1])
    return total


def neighbours(x, y, size):
    for dx, dy in ((1, 0), (0, 1), (-1, 0), (0, -1)):
        if 0 <= x + dx < size and 0 <= y + dy < size:
            yield x + dx, y + dy


def cost(x, y):
    return 1 + (x * 7 + y * 13) % 5


def shortest(size):
    best = {(0, 0): 0}
    queue = [(0, 0, 0)]
    while queue:
        distance, x, y = heapq.heappop(queue)
        for nx, ny in neighbours(x, y, size):
            further = distance + cost(nx, ny)
            if further < best.get((nx, ny), 10**9):
                best[nx, ny] = further
                heapq.heappush(queue, (further, nx, ny))
    return best[size - 1, size - 1]


class Histogram:
    def __init__(self, buckets):
        self.counts = [0] * buckets
        self.last = None

    def add(self, value):
        bucket = min(int(value * len(self.counts)), len(self.counts) - 1)
        self.counts[bucket] += 1
        self.last = (bucket, value)


def checksum(row):
    total = 0
    for value in row:
        total = (total * 31 + int(value * 255)) % 65521
    return total


def label(number):
    return "row " + str(number)


def step(number, histogram):
    row = render_row(number % 24, 24)
    for value in row:
        histogram.add(value)
    result = evaluate(tokenize("1200+34*5-600/7%1000&4095"))
    return label(checksum(row) + result + shortest(3))


def main():
    histogram = Histogram(16)
    deadline = time.time() + float(sys.argv[1])
    number = 0
    while time.time() < deadline:
        step(number, histogram)
        number += 1
    print(number, "steps")


main()
