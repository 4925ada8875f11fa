/// Any locale can be named and taken apart, but only English and POSIX ones have data.
public struct Locale: Hashable, Codable, Sendable, CustomStringConvertible, CustomDebugStringConvertible, CustomReflectable {
  public enum Weekday: String, Codable, Sendable { case sunday = "sun", monday = "mon", tuesday = "tue", wednesday = "wed", thursday = "thu", friday = "fri", saturday = "sat" }
  public enum HourCycle: String, Codable, Sendable { case zeroToEleven = "h11", oneToTwelve = "h12", zeroToTwentyThree = "h23", oneToTwentyFour = "h24" }
  public enum LanguageDirection: UInt, Sendable { case unknown, leftToRight, rightToLeft, topToBottom, bottomToTop }
  public enum IdentifierType: Sendable { case icu, bcp47, cldr }

  public struct Language: Hashable, Codable, Sendable {
    public struct Components: Hashable, Codable, Sendable {
      public var languageCode: LanguageCode?
      public var script: Script?
      public var region: Region?

      public init(languageCode: LanguageCode? = nil, script: Script? = nil, region: Region? = nil) {
        self.languageCode = languageCode
        self.script = script
        self.region = region
      }
    }

    fileprivate let components: Components

    public init(components: Components) { self.components = components }
    public init(identifier: String) { self = Locale(identifier: identifier).language }

    public init(languageCode: LanguageCode? = nil, script: Script? = nil, region: Region? = nil) {
      components = Components(languageCode: languageCode, script: script, region: region)
    }

    public static var systemLanguages: [Language] { [Language(languageCode: .english)] }
    public var languageCode: LanguageCode? { components.languageCode }
    public var script: Script? { components.script }
    public var region: Region? { components.region }
  }

  public struct Components: Hashable, Codable, Sendable {
    public var languageComponents: Language.Components
    public var variant: Variant?
    public var calendar: Calendar.Identifier?
    public var collation: Collation?
    public var currency: Currency?
    public var firstDayOfWeek: Weekday?
    public var hourCycle: HourCycle?
    public var measurementSystem: MeasurementSystem?
    public var numberingSystem: NumberingSystem?
    public var region: Region?
    public var subdivision: Subdivision?
    public var timeZone: TimeZone?

    public init(languageCode: LanguageCode? = nil, script: Script? = nil, languageRegion: Region? = nil) {
      languageComponents = Language.Components(languageCode: languageCode, script: script, region: languageRegion)
    }
  }

  public let identifier: String

  public init(identifier: String) { self.identifier = identifier }
  public init(languageComponents parts: Language.Components) { self.init(languageCode: parts.languageCode, script: parts.script, languageRegion: parts.region) }

  public init(languageCode: LanguageCode? = nil, script: Script? = nil, languageRegion: Region? = nil) {
    self.init(components: Components(languageCode: languageCode, script: script, languageRegion: languageRegion))
  }

  public init(components parts: Components) {
    let language = parts.languageComponents
    let fields: [String: String?] = [
      "kCFLocaleLanguageCodeKey": language.languageCode?.debugDescription, "kCFLocaleScriptCodeKey": language.script?.debugDescription,
      "kCFLocaleCountryCodeKey": language.region?.debugDescription, "kCFLocaleVariantCodeKey": parts.variant?.identifier.uppercased(),
      "calendar": parts.calendar?.rawValue, "collation": parts.collation?.identifier, "currency": parts.currency?.identifier,
      "fw": parts.firstDayOfWeek?.rawValue, "hours": parts.hourCycle?.rawValue, "measure": parts.measurementSystem?.identifier,
      "numbers": parts.numberingSystem?.identifier, "rg": parts.region.map { Subdivision.subdivision(for: $0).identifier },
      "sd": parts.subdivision?.identifier, "timezone": parts.timeZone?.identifier,
    ]
    identifier = Locale.identifier(fromComponents: fields.compactMapValues { $0 })
  }

  public static func identifier(fromComponents components: [String: String]) -> String {
    var keywords = components
    let tags = ["Language", "Script", "Country", "Variant"].compactMap { keywords.removeValue(forKey: "kCFLocale\($0)CodeKey") }
    let suffix = keywords.map { "\($0)=\($1)" }.sorted().joined(separator: ";")
    return tags.joined(separator: "_") + (suffix.isEmpty ? "" : "@" + suffix)
  }

  public static var current: Locale { Locale(identifier: "en_001") }
  public static var autoupdatingCurrent: Locale { current }
  public static var preferredLanguages: [String] { ["en-001"] }
  public static var preferredLocales: [Locale] { [current] }
  public static func canonicalLanguageIdentifier(from identifier: String) -> String { Locale(identifier: identifier).identifier(.bcp47) }

  private var tags: [String] { identifier.prefix { $0 != "@" && $0 != "." }.split { $0 == "_" || $0 == "-" }.map { String($0) } }

  private func keyword(_ name: String) -> String? {
    identifier.drop { $0 != "@" }.dropFirst().split(separator: ";").first { $0.hasPrefix(name + "=") }.map { String($0.dropFirst(name.count + 1)) }
  }

  public func identifier(_ type: IdentifierType) -> String { type == .icu ? identifier : tags.joined(separator: type == .bcp47 ? "-" : "_") }

  public var language: Language {
    let rest = tags.dropFirst()
    return Language(
      languageCode: tags.first.map { LanguageCode($0) }, script: rest.first { $0.count == 4 }.map { Script($0) },
      region: rest.first { $0.count < 4 }.map { Region($0) })
  }

  public var region: Region? { keyword("rg").map { Region($0.dropLast(4).uppercased()) } ?? language.region }
  public var variant: Variant? { tags.dropFirst().first { $0.count > 4 }.map { Variant($0) } }
  public var languageCode: String? { language.languageCode?.identifier }
  public var regionCode: String? { region?.identifier }
  public var subdivision: Subdivision? { keyword("sd").map { Subdivision($0) } }
  public var timeZone: TimeZone? { keyword("timezone").flatMap { TimeZone(identifier: $0) } }
  public var collation: Collation { keyword("collation").map { Collation($0) } ?? .standard }
  public var collatorIdentifier: String? { identifier }

  var isPOSIX: Bool { variant == .posix || ["", "C", "POSIX"].contains(identifier) }

  func requireEnglish() {
    if !isPOSIX && language.languageCode != .english { unsupported("the locale \(identifier): only English and POSIX have data") }
  }

  /// Something that all English locales agree on.
  private func english<T>(_ value: T) -> T {
    requireEnglish()
    return value
  }

  /// Something that is only known for the United States.
  private func american<T>(_ value: T) -> T {
    if region != .unitedStates { unsupported("regional conventions of the locale \(identifier)") }
    return english(value)
  }

  public var decimalSeparator: String? { english(".") }
  public var groupingSeparator: String? { english(",") }
  public var quotationBeginDelimiter: String? { english("“") }
  public var quotationEndDelimiter: String? { english("”") }
  public var alternateQuotationBeginDelimiter: String? { english("‘") }
  public var alternateQuotationEndDelimiter: String? { english("’") }
  public var numberingSystem: NumberingSystem { keyword("numbers").map { NumberingSystem($0) } ?? english(.latn) }
  public var availableNumberingSystems: [NumberingSystem] { english([.latn]) }
  public var currency: Currency? { keyword("currency").map { Currency($0) } ?? american("USD") }
  public var currencySymbol: String? { american("$") }
  public var firstDayOfWeek: Weekday { keyword("fw").flatMap { Weekday(rawValue: $0) } ?? american(.sunday) }
  public var hourCycle: HourCycle { keyword("hours").flatMap { HourCycle(rawValue: $0) } ?? american(.oneToTwelve) }
  public var measurementSystem: MeasurementSystem { keyword("measure").map { MeasurementSystem($0) } ?? american(.us) }

  public var calendar: Calendar {
    var calendar = Calendar(identifier: keyword("calendar").flatMap { Calendar.Identifier(rawValue: $0) } ?? .gregorian)
    calendar.locale = self
    return calendar
  }

  public var description: String { "fixed \(identifier)" }
  public var debugDescription: String { description }
  public var customMirror: Mirror { Mirror(self, children: ["identifier": identifier], displayStyle: .struct) }
}

extension Locale.LanguageCode {
  public enum IdentifierType: Sendable { case alpha2, alpha3 }
}

extension Locale.MeasurementSystem {
  public static var measurementSystems: [Locale.MeasurementSystem] { [.metric, .us, .uk] }
}

extension Locale.Subdivision {
  public static func subdivision(for region: Locale.Region) -> Locale.Subdivision { Locale.Subdivision(region.identifier.lowercased() + "zzzz") }
}
