import Foundation

// Chains that are long enough to be solved link by link, some of which do depend on their ends.
let text = "<"
  + String(0) + "," + String(1) + "," + String(2) + ";"
  + String(3) + "," + String(4) + "," + String(5) + ";"
  + String(6) + "," + String(7) + "," + String(8) + ";"
  + String(9) + "," + String(10) + "," + String(11) + ";"
  + String(12) + "," + String(13) + "," + String(14) + ";"
  + String(15) + "," + String(16) + "," + String(17) + ";"
  + String(18) + "," + String(19) + "," + String(20) + ";"
  + String(21) + "," + String(22) + "," + String(23) + ";"
let mapped = [1, 2, 3]
  .map { $0 + 1 }.filter { $0 > 0 }.reversed().map { $0 * 1 }
  .map { $0 + 1 }.filter { $0 > 0 }.reversed().map { $0 * 1 }
  .map { $0 + 1 }.filter { $0 > 0 }.reversed().map { $0 * 1 }
  .map { $0 + 1 }.filter { $0 > 0 }.reversed().map { $0 * 1 }
  .map { $0 + 1 }.filter { $0 > 0 }.reversed().map { $0 * 1 }
  .map { $0 + 1 }.filter { $0 > 0 }.reversed().map { $0 * 1 }
  .map { $0 + 1 }.filter { $0 > 0 }.reversed().map { $0 * 1 }
  .map { $0 + 1 }.filter { $0 > 0 }.reversed().map { $0 * 1 }
let widened: [Double] = [0]
  + [1] + [2] + [3] + [4] + [5] + [6] + [7] + [8]
  + [1] + [2] + [3] + [4] + [5] + [6] + [7] + [8]
  + [1] + [2] + [3] + [4] + [5] + [6] + [7] + [8]
  + [1] + [2] + [3] + [4] + [5] + [6] + [7] + [8]
let table = [
  (0, -0 * 2), (1, -1 * 2), (2, -2 * 2), (3, -3 * 2), (4, -4 * 2), (5, -5 * 2),
  (6, -6 * 2), (7, -7 * 2), (8, -8 * 2), (9, -9 * 2), (10, -10 * 2), (11, -11 * 2),
  (12, -12 * 2), (13, -13 * 2), (14, -14 * 2), (15, -15 * 2), (16, -16 * 2), (17, -17 * 2),
  (18, -18 * 2), (19, -19 * 2), (20, -20 * 2), (21, -21 * 2), (22, -22 * 2), (23, -23 * 2),
  (24, -24 * 2), (25, -25 * 2), (26, -26 * 2), (27, -27 * 2), (28, -28 * 2), (29, -29 * 2),
  (30, -30 * 2), (31, -31 * 2), (32, -32 * 2), (33, -33 * 2), (34, -34 * 2), (35, -35 * 2),
  (36, 3),
]
print(text, mapped, widened.reduce(0, +), table[1], table[36])

// `Double` and `CGFloat` convert to each other when nothing else fits.
func area(_ side: Double) -> CGFloat { side * side }
let (width, scale): (CGFloat, Double) = (3, 0.5)
let optional: Double? = width
print(type(of: width * scale), area(width), max(width, scale), optional as Any, type(of: width * 2))
