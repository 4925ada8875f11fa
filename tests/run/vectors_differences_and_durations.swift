let a = SIMD4<Int32>(5, -6, 7, .max), f = SIMD3<Double>(0.5, -2, 9)
print(a &* 2, a.replacing(with: 0, where: a .< 0), a.lowHalf, a[SIMD2<UInt8>(3, 4)], any(a .== 7), SIMD4<Int8>(clamping: a), (f * f + 1).sum(), f.max())

let difference = Array("kitten").difference(from: Array("sitting"))
print(difference.count, String(Array("sitting").applying(difference)!), String(Array("kitten").applying(difference.inverse())!))
print(Array([2, 3, 1].difference(from: [1, 2, 3]).inferringMoves()))

var values = Array(0..<10), chosen = values.indices { $0 % 3 != 0 }
chosen.remove(contentsOf: 5..<8)
print(Array(chosen.ranges), Array(values[chosen]), values.moveSubranges(chosen, to: 7), values)
print(Duration.milliseconds(1500) * 3 - .microseconds(0.5), Duration.seconds(1) / Duration.milliseconds(8), Duration.nanoseconds(-1).components)

struct Inner { var list = [1], flag = false }
final class Holder { var inner = Inner() }
var holder = Holder(), inner = Inner()
holder[keyPath: (\Holder.inner).appending(path: \.list)].append(2)
inner[keyPath: \.list].append(3)
print(holder.inner, inner, MemoryLayout<Inner>.offset(of: \.flag)!, (\Holder.inner).appending(path: \.flag) == \Holder.inner.flag)
