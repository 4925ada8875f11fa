struct Vector<let size: Int>: CustomStringConvertible {
  var parts: [size of Double]
  func dot(_ other: Vector) -> Double { (0..<size).reduce(0) { $0 + parts[$1] * other.parts[$1] } }
  var description: String { "Vector<\(size)>\(parts.indices.map { parts[$0] })" }
}
extension Vector where size == 2 { var normal: Vector { Vector(parts: [-parts[1], parts[0]]) } }
let v = Vector(parts: [3, 4])
print(v, v.dot(v), v.normal, Vector<5>.size, MemoryLayout<Vector<3>>.size, (v as Any) is Vector<3>)

var names: InlineArray = ["a", "b", "c"]
let copy = names
names[0] += "!"
names.swapAt(1, 2)
print(names[0], names[1], copy[0], copy.count, InlineArray<4, Int>(first: 1) { $0 * 2 }[3])
