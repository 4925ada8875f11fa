// Measures and places a tree of views, a class hierarchy whose methods call each other.
// args: 1200

struct Random {
    var state: UInt64

    mutating func next(below limit: Int) -> Int {
        state = state &* 6364136223846793005 &+ 1442695040888963407
        return Int(state >> 33) % limit
    }
}

struct Size {
    var width = 0.0, height = 0.0
}

struct Frame {
    var x = 0.0, y = 0.0, size = Size()
}

class View {
    weak var parent: View?
    var frame = Frame()
    var children: [View] = []

    func add(_ child: View) {
        child.parent = self
        children.append(child)
    }

    func measure(within limit: Size) -> Size { Size() }
    func place(in frame: Frame) { self.frame = frame }

    final var depth: Int { parent.map { $0.depth + 1 } ?? 0 }

    final func visit(_ body: (View) -> Void) {
        body(self)
        children.forEach { $0.visit(body) }
    }
}

final class Label: View {
    let words: [String]

    init(_ words: [String]) { self.words = words }

    override func measure(within limit: Size) -> Size {
        var (lines, used, widest) = (1.0, 0.0, 0.0)
        for width in words.map({ Double($0.utf8.count + 1) * 7 }) {
            if used + width > limit.width { (lines, used) = (lines + 1, 0) }
            used += width
            widest = max(widest, used)
        }
        return Size(width: widest, height: lines * 16)
    }
}

final class Icon: View {
    override func measure(within limit: Size) -> Size { Size(width: min(24, limit.width), height: 24) }
}

class Stack: View {
    var spacing = 4.0

    func sizes(within limit: Size) -> [Size] { children.map { $0.measure(within: limit) } }
}

final class Column: Stack {
    override func measure(within limit: Size) -> Size {
        sizes(within: limit).reduce(Size()) { Size(width: max($0.width, $1.width), height: $0.height + $1.height + spacing) }
    }

    override func place(in frame: Frame) {
        super.place(in: frame)
        var y = frame.y
        for (child, size) in zip(children, sizes(within: frame.size)) {
            child.place(in: Frame(x: frame.x, y: y, size: size))
            y += size.height + spacing
        }
    }
}

final class Row: Stack {
    override func sizes(within limit: Size) -> [Size] {
        super.sizes(within: Size(width: limit.width / Double(children.count), height: limit.height))
    }

    override func measure(within limit: Size) -> Size {
        let all = sizes(within: limit)
        return Size(width: all.map { $0.width + spacing }.reduce(0, +), height: all.map(\.height).max() ?? 0)
    }

    override func place(in frame: Frame) {
        super.place(in: frame)
        var x = frame.x
        for (child, size) in zip(children, sizes(within: frame.size)) {
            child.place(in: Frame(x: x, y: frame.y, size: size))
            x += size.width + spacing
        }
    }
}

func build(depth: Int, _ random: inout Random) -> View {
    guard depth > 0 else {
        let words = (0...random.next(below: 6)).map { _ in String(repeating: "m", count: 1 + random.next(below: 9)) }
        return random.next(below: 4) == 0 ? Icon() : Label(words)
    }
    let stack: Stack = depth % 2 == 0 ? Row() : Column()
    for _ in 0..<2 + random.next(below: 3) { stack.add(build(depth: depth - 1, &random)) }
    return stack
}

func run(_ passes: Int) {
    var random = Random(state: 8)
    let root = build(depth: 6, &random)
    var (area, depths) = (0.0, 0)
    for pass in 0..<passes {
        root.place(in: Frame(size: Size(width: 2000 + Double(pass), height: 4000)))
        root.visit { view in
            if view is Label { area += view.frame.size.width * view.frame.size.height }
            if view.frame.y > 900 { depths += view.depth }
        }
    }
    print(area, depths)
}

run(Int(CommandLine.arguments[1])!)
