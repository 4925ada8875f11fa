open class Unit: NSObject, @unchecked Sendable {
  public let symbol: String

  public required init(symbol: String) { self.symbol = symbol }

  open override func isEqual(_ object: Any?) -> Bool { (object as? Unit).map { type(of: $0) == type(of: self) && $0.symbol == symbol } ?? false }
  open override var hash: Int { symbol.hashValue }
}

open class UnitConverter: NSObject {
  open func baseUnitValue(fromValue value: Double) -> Double { value }
  open func value(fromBaseUnitValue value: Double) -> Double { value }
}

open class UnitConverterLinear: UnitConverter, @unchecked Sendable {
  public let coefficient: Double
  public let constant: Double

  public init(coefficient: Double, constant: Double = 0) { (self.coefficient, self.constant) = (coefficient, constant) }

  open override func baseUnitValue(fromValue value: Double) -> Double { value * coefficient + constant }
  open override func value(fromBaseUnitValue value: Double) -> Double { (value - constant) / coefficient }
  open override func isEqual(_ object: Any?) -> Bool { (object as? UnitConverterLinear).map { ($0.coefficient, $0.constant) == (coefficient, constant) } ?? false }
  open override var hash: Int { coefficient.hashValue }
}

open class Dimension: Unit, @unchecked Sendable {
  public let converter: UnitConverter

  public required init(symbol: String, converter: UnitConverter) {
    self.converter = converter
    super.init(symbol: symbol)
  }

  public required convenience init(symbol: String) { self.init(symbol: symbol, converter: UnitConverter()) }

  open class func baseUnit() -> Self { fatalError("\(self) must override baseUnit()") }
  open override func isEqual(_ object: Any?) -> Bool { super.isEqual(object) && (object as? Dimension)?.converter == converter }
}

public struct Measurement<UnitType: Unit>: Comparable, Hashable, CustomStringConvertible, CustomDebugStringConvertible {
  public var value: Double
  public private(set) var unit: UnitType

  public init(value: Double, unit: UnitType) { (self.value, self.unit) = (value, unit) }

  public var description: String { "\(value) \(unit.symbol)" }
  public var debugDescription: String { description }
  private var baseValue: Double { (unit as? Dimension)?.converter.baseUnitValue(fromValue: value) ?? value }

  /// Both values in one unit.
  private static func aligned(_ a: Self, _ b: Self) -> (a: Double, b: Double, unit: UnitType)? {
    if a.unit == b.unit { return (a.value, b.value, a.unit) }
    guard let first = a.unit as? Dimension, let second = b.unit as? Dimension, type(of: first).baseUnit() == type(of: second).baseUnit() else { return nil }
    return (a.baseValue, b.baseValue, type(of: first).baseUnit() as! UnitType)
  }

  private static func combine<Result>(_ lhs: Self, _ rhs: Self, _ operation: (Double, Double) -> Result) -> (Result, UnitType) {
    guard let (a, b, unit) = aligned(lhs, rhs) else { fatalError("The measurements have different dimensions") }
    return (operation(a, b), unit)
  }

  private init(_ parts: (Double, UnitType)) { (value, unit) = parts }
  public static func + (lhs: Self, rhs: Self) -> Self { Self(combine(lhs, rhs, +)) }
  public static func - (lhs: Self, rhs: Self) -> Self { Self(combine(lhs, rhs, -)) }
  public static func * (lhs: Self, rhs: Double) -> Self { Self(value: lhs.value * rhs, unit: lhs.unit) }
  public static func * (lhs: Double, rhs: Self) -> Self { rhs * lhs }
  public static func / (lhs: Self, rhs: Double) -> Self { Self(value: lhs.value / rhs, unit: lhs.unit) }
  public static func / (lhs: Double, rhs: Self) -> Self { Self(value: lhs / rhs.value, unit: rhs.unit) }
  public static func < (lhs: Self, rhs: Self) -> Bool { combine(lhs, rhs, <).0 }
  public static func == (lhs: Self, rhs: Self) -> Bool { aligned(lhs, rhs).map { $0.a == $0.b } ?? false }
  public func hash(into hasher: inout Hasher) { hasher.combine(baseValue) }
}

extension Measurement: Sendable where UnitType: Sendable {}

extension Measurement where UnitType: Dimension {
  public func converted(to other: UnitType) -> Measurement {
    unit == other ? self : Measurement(value: other.converter.value(fromBaseUnitValue: baseValue), unit: other)
  }

  public mutating func convert(to other: UnitType) { self = converted(to: other) }
}

extension Measurement: Codable {
  private struct Fields: Codable {
    struct Converter: Codable {
      var coefficient: Double
      var constant: Double
    }

    struct Unit: Codable {
      var symbol: String
      var converter: Converter?
    }

    var value: Double
    var unit: Unit
  }

  public init(from decoder: any Decoder) throws {
    let fields = try Fields(from: decoder)
    value = fields.value
    if let dimension = UnitType.self as? Dimension.Type, let linear = fields.unit.converter {
      unit = dimension.init(symbol: fields.unit.symbol, converter: UnitConverterLinear(coefficient: linear.coefficient, constant: linear.constant)) as! UnitType
    } else {
      unit = UnitType(symbol: fields.unit.symbol)
    }
  }

  public func encode(to encoder: any Encoder) throws {
    let linear = (unit as? Dimension)?.converter as? UnitConverterLinear
    precondition(linear != nil || !(unit is Dimension), "Only a unit with a linear converter can be encoded")
    let converter = linear.map { Fields.Converter(coefficient: $0.coefficient, constant: $0.constant) }
    try Fields(value: value, unit: Fields.Unit(symbol: unit.symbol, converter: converter)).encode(to: encoder)
  }
}
