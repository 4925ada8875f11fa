// Where `Any` is expected, a literal may keep its default type although the other operand has another.
struct Point { var x = 1, y = 1.5 }
let count: Int? = nil, size: Double? = nil, small: Float? = nil, point: Point? = nil, sizes: [Double] = []
let flag = true, half = 0.5
print(count ?? 1 + 2)
print(point.map { $0.x } ?? 0)
print(size ?? 1 + 2, size ?? 7 / 2, small ?? 1.0 / 3.0, point?.y ?? 1 + 2 * 3, flag ? 7 / 2 : half * 2)
print(size ?? 0, size ?? -(1), size ?? half * 2, size ?? size ?? 1 + 2, (size ?? 1 + 2) * 2, max(half, 1 + 2))
print(point.map { $0.y } ?? 0, point.flatMap { $0.y * 2 } ?? 0, count.map { Double($0) } ?? 0)
print(point.map { let y = $0.y; return y } ?? 0)
print(sizes.map { $0 * 2 }.first ?? 0)
print(point.map(\.y) ?? 0, point.map { p -> Double in p.y } ?? 0, sizes.first { $0 > 1 } ?? 0)
print("\(size ?? 7 / 2) \(point.map { $0.y } ?? 0)")
