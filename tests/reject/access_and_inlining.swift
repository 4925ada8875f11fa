private struct Secret {}
struct Inside {}
protocol Hidden {}
typealias Count = Int
enum Mode { case fast }
func helper() -> Int { 1 }
public protocol Container { associatedtype Item }

public struct Inferred { public var value = Inside() } // error: mentions 'Inside'
struct Leaking { var value = Secret() } // error: mentions 'Secret'
public func count() -> Count { 0 } // error: mentions 'Count'
public func opaque() -> some Hidden { Conformer() } // error: mentions 'Hidden'
struct Conformer: Hidden {}
public protocol Defaulted { associatedtype Item = Inside } // error: mentions 'Inside'
public protocol Bounded { associatedtype Item: Hidden } // error: mentions 'Hidden'
public struct Bag: Container { typealias Item = Int } // error: must be as accessible
public extension Inside { func shown() {} } // error: more access than its type
public class Base { public func run() {} }
public class Derived: Base { override func run() {} } // error: must be as accessible
open class Opened: Base {} // error: must be open

public func defaulted(value: Int = helper()) {} // error: cannot be used in a default argument
@inlinable public func names() { let _: Inside? = nil } // error: cannot be used in an '@inlinable' body
@inlinable public func cases() { _ = Mode.fast } // error: cannot be used in an '@inlinable' body
@inlinable public func declares() { struct Local {} } // error: cannot be declared
@_alwaysEmitIntoClient public func emitted() -> Int { helper() } // error: '@inlinable' body
public struct Counter {
  public private(set) var value = 0
  @inlinable public mutating func reset() { value = 0 } // error: the setter of 'value'
  @usableFromInline private(set) var uses = 0
  @inlinable public mutating func use() { uses += 1 }
  public var next: Int { @inlinable get { helper() } } // error: '@inlinable' body
  @inlinable public var stored = 1 // error: only to what has a body
}
extension Inside { @inlinable func unseen() -> Int { helper() } }
@usableFromInline func usable(_ value: Inside) {} // error: not '@usableFromInline'
@usableFromInline private func buried() {} // error: internal and package declarations
@frozen public struct Frozen { var value: Inside } // error: '@frozen' struct
@frozen struct Thawed {} // error: only to what is public

@_spi(Tools) public struct Probe {}
@_spi(Tools) public func probe(_ probe: Probe) {}
public func exposes(_ probe: Probe) {} // error: which is '@_spi'
@_spi(Tools) func internalProbe() {} // error: only to public declarations
