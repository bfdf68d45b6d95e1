# Größe, 面积 and 🙂 come before all the code.
require_relative "shelf"

LAST = [nil]

def label(i)
  naïve = i * 2
  LAST[0] = "é #{naïve}"
  true
end

def pair(i)
  LAST[0] = [i, i + 1]
  Shelf.stock(i)
end

i = 0
while i < 20_000
  label(i)
  pair(i)
  Shelf.stock(i)
  i += 1
end
