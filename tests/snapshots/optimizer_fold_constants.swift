// flags: -O -emit-sil
// only: folded

public struct Point { var x: Int, y: Int }
public final class Screen { let width = 640 }

func sum<each T: BinaryInteger>(_ values: repeat each T) -> Int {
    var sum = 0
    repeat sum &+= Int(truncatingIfNeeded: each values)
    return sum
}

@inline(never) func read(_ point: Point, _ path: KeyPath<Point, Int>) -> Int { point[keyPath: path] }

public func foldedPack(_ a: Int, _ b: Int) -> Int { sum(a, b) }
public func foldedProperty(_ screen: Screen) -> Int { screen.width }
public func foldedKeyPath(_ point: Point) -> Int { read(point, \.y) }
