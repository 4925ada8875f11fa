/// A finite number as decimal digits, for formatting.
struct DecimalDigits {
  let isNegative: Bool
  /// Has no zeros at either end.
  private(set) var digits: [UInt8]
  /// How many places after the first digit's start the point is.
  var point: Int

  /// From text such as `-1.5e-07`.
  init(_ text: String) {
    isNegative = text.hasPrefix("-")
    let parts = text.drop { $0 == "-" }.split(separator: "e")
    let all = parts[0].utf8.filter { $0 != UInt8(ascii: ".") }.map { $0 - 48 }
    digits = Array(all.drop { $0 == 0 })
    point = parts[0].prefix { $0 != "." }.count - (all.count - digits.count) + (parts.count > 1 ? Int(parts[1])! : 0)
    trim()
  }

  private mutating func trim() {
    while digits.last == 0 { digits.removeLast() }
    if digits.isEmpty { point = 0 }
  }

  /// Keeps so many leading digits, which may be none or fewer.
  mutating func round(keeping count: Int, _ mode: NumberFormatter.RoundingMode) {
    guard count < digits.count, !digits.isEmpty else { return }
    let first = count < 0 ? 0 : digits[count]
    let isTie = first == 5 && count == digits.count - 1
    let grows: Bool
    switch mode {
    case .ceiling: grows = !isNegative
    case .floor: grows = isNegative
    case .down: grows = false
    case .up: grows = true
    case .halfUp: grows = first >= 5
    case .halfDown: grows = first >= 5 && !isTie
    case .halfEven: grows = isTie ? count > 0 && digits[count - 1] % 2 == 1 : first >= 5
    }
    digits = Array(digits.prefix(max(count, 0)))
    if grows {
      while digits.last == 9 { digits.removeLast() }
      if digits.isEmpty { (digits, point) = ([1], point + 1 - min(count, 0)) } else { digits[digits.count - 1] += 1 }
    }
    trim()
  }

  private func text(_ positions: Range<Int>) -> String {
    String(decoding: positions.map { 48 + (digits.indices.contains($0) ? digits[$0] : 0) }, as: UTF8.self)
  }

  func whole(atLeast width: Int) -> String { text(point - max(point, width, 0)..<point) }
  func fraction(atLeast width: Int) -> String { text(point..<max(point + max(width, 0), digits.count)) }

  /// In English words; a number too large for them has none.
  var words: String? {
    let small = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen".components(separatedBy: " ")
    let tens = "twenty thirty forty fifty sixty seventy eighty ninety".components(separatedBy: " ")
    let scales = [(1_000_000_000_000_000, "quadrillion"), (1_000_000_000_000, "trillion"), (1_000_000_000, "billion"), (1_000_000, "million"), (1000, "thousand"), (100, "hundred")]
    func spell(_ number: Int) -> String {
      if let (size, name) = scales.first(where: { $0.0 <= number }) { return "\(spell(number / size)) \(name)" + (number % size == 0 ? "" : " " + spell(number % size)) }
      return number < 20 ? small[number] : tens[number / 10 - 2] + (number % 10 == 0 ? "" : "-" + small[number % 10])
    }

    guard point <= 18, let number = Int(whole(atLeast: 1)) else { return nil }
    let decimals = fraction(atLeast: 0).utf8.map { " " + small[Int($0) - 48] }.joined()
    return (isNegative ? "minus " : "") + spell(number) + (decimals.isEmpty ? "" : " point" + decimals)
  }
}
