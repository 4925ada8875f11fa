enum Shape { case dot, line(Int), box(width: Int, height: Int) }
enum Other { case one(Int) }

func exhaustiveness(_ shape: Shape, _ flag: Bool?, _ number: Int) {
    switch shape { // error: '.dot', '.box(_, _)'
    case .line: break
    }
    switch (shape, flag) { // error: '(.line(_), .some(false))'
    case (.dot, _), (.box, _), (_, nil), (_, true): break
    }
    switch shape { // error: '.line(_)'
    case .dot, .box, .line(0): break
    case .line(let length) where length != 0: break
    }
    switch number { // error: add a 'default'
    case ..<0, 0...: break
    }
}

func shapes(_ shape: Shape, _ number: Int) {
    switch shape {
    case .circle(let radius): print(radius) // error: has no case 'circle'
    case .dot(let size): print(size) // error: has 0 associated values
    case .box(height: let a, width: let b): print(a, b) // error: must be 'width'
    case .line(let a), .dot: print(a) // error: must be bound in every pattern
    case Other.one(let value): print(value) // error: cannot match a value of type 'Shape'
    default: fallthrough // error: no following case
    }
    switch number {
    case let value?: print(value) // error: non-optional type 'Int'
    case "one": break // error: cannot
    default: break
    case 2: break // error: no case can follow
    }
}
