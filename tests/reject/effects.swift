enum Fault: Error { case bad, worse }
struct Other: Error {}
func risky() throws -> Int { 1 }
func typed() throws(Fault) -> Int { 1 }

func apply(_ body: () throws -> Int) rethrows -> Int {
    do { return try body() } catch is Other { throw Fault.bad }
}

func overreach(_ body: () throws -> Int) rethrows -> Int {
    _ = try apply(body)
    return try risky() // error: may throw only when one of its parameters does
}

func narrow() throws(Fault) {
    _ = try typed()
    _ = try risky() // error: only 'Fault' may be thrown
    do { _ = try typed() } catch { throw error }
}

func cleanup() throws {
    defer { _ = try risky() } // error: cannot leave a 'defer'
    _ = try apply { risky() } // error: not marked with 'try'
    _ = try nil ?? risky()
    _ = 1 + try risky() // error: cannot appear to the right of '+'
}

func quiet() {
    _ = apply { 1 }
    _ = apply(risky) // error: not marked with 'try'
}

struct Holder {
    var value = try risky() // error: cannot leave the initial value
    var checked: Int { get throws { try risky() } }
    func read(limit: Int = try risky()) throws -> Int { // error: cannot leave a default argument
        checked // error: not marked with 'try'
    }
}

@rethrows protocol Source { func next() throws -> Int }
struct Calm: Source { func next() -> Int { 1 } }
struct Stormy: Source { func next() throws -> Int { throw Other() } }
func first(of source: some Source) rethrows -> Int { try source.next() }

func byConformance() {
    _ = first(of: Calm())
    _ = first(of: Stormy()) // error: not marked with 'try'
}

func throughLocalFunctions(_ body: () throws -> Int) rethrows {
    func repeated(_ count: Int) throws { if count > 0 { _ = try body(); try repeated(count - 1) } }
    func own() throws { _ = try risky() }
    try repeated(2)
    try own() // error: may throw only when one of its parameters does
}
