# Größe, 面积 and 🙂, in a file that Ruby loads by itself.
module Shelf
  ITEMS = [nil]

  def self.stock(naïve)
    ITEMS[0] = [naïve, naïve]
    true
  end
end
