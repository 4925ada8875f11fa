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
