class Animal {
    let legs = 4
    var name: String = ""
    var sound: String { "" }
    var friend: Animal? { nil }
    required init() {}
    init(name: String) {}
    func move() {}
    func meet(_ other: Dog) -> Animal? { nil }
    final func breathe() {}
    static func count() {}
    class func make() {}
    private func dream() {}
    subscript(index: Int) -> Int { get { 0 } set {} }
}
extension Animal { func rest() {} }

class Dog: Animal {
    override var name: String { didSet {} }
    override var friend: Dog { self }
    override func meet(_ other: Animal?) -> Dog { self }
    override class func make() {}
    func dream() {}
    func move(quickly: Bool) {}
}
class Unmarked: Animal {
    func move() {} // error: must say 'override'
    var sound: String { "" } // error: must say 'override'
    required init() { super.init() }
    init(name: String) { super.init() } // error: must say 'override'
}
class Unmatched: Animal {
    override func jump() {} // error: does not override
    override func meet(_ other: Int) -> Animal? { nil } // error: does not override
    override var sound: Int { 0 } // error: has type 'Int'
}
class Forbidden: Animal {
    override func breathe() {} // error: final member
    override static func count() {} // error: static or final member
    override var legs: Int { 2 } // error: cannot override a 'let'
    override func rest() {} // error: an extension declares
    override func move() throws {} // error: cannot throw more
    override var name: String { "" } // error: cannot be read-only
    override var sound: String { didSet {} } // error: cannot observe
    override subscript(index: Int) -> Int { 0 } // error: cannot be read-only
}
class Stored: Animal {
    override var name: String = "" // error: with a stored property
    private override func move() {} // error: as accessible
}
class Failing: Animal {
    init() { super.init() } // error: must be 'required'
    override init?(name: String) { nil } // error: cannot fail
}
class Forgetful: Animal { init(age: Int) { super.init() } } // error: required initializer
class Unset { var size: Int } // error: has no initializers

class Printer { func show<T>(_ value: T) {} }
class Picky: Printer { override func show<T: Hashable>(_ value: T) {} } // error: does not override
