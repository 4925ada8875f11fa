func survey<T: FixedWidthInteger>(_: T.Type) {
    let samples: [T] = [.min, .min &+ 1, 0 &- 1, 0, 1, 7, .max / 3, .max]
    var digest: UInt64 = 0
    func note<V: BinaryInteger>(_ v: V) { for word in v.words { digest = (digest ^ UInt64(word)) &* 0x100_0000_01B3 &+ 1 } }
    func note(_ r: (partialValue: T, overflow: Bool)) { note(r.partialValue); note(r.overflow ? 1 : 0) }
    for a in samples {
        for b in samples {
            note(a.addingReportingOverflow(b)); note(a.subtractingReportingOverflow(b)); note(a.multipliedReportingOverflow(by: b))
            note(a.dividedReportingOverflow(by: b)); note(a.remainderReportingOverflow(dividingBy: b))
            note(a << b); note(a >> b); note(a &<< b); note(a &>> b); note(a & b); note(a | ~b); note(a ^ b)
            let product = a.multipliedFullWidth(by: b)
            note(product.high); note(product.low); note(a.isMultiple(of: b) ? 1 : 0)
            if b != 0 { note(b.dividingFullWidth(product).quotient) }
        }
        note(a.magnitude); note(a.signum()); note(a.byteSwapped); note(a.nonzeroBitCount); note(a.leadingZeroBitCount); note(a.trailingZeroBitCount)
        note(Int8(clamping: a)); note(UInt64(clamping: a)); note(Int128(clamping: a)); note(UInt128(truncatingIfNeeded: a))
        note(UInt16(exactly: a) ?? 9); note(Int(exactly: a) ?? 9); note(Double(a).bitPattern); note(Float(a).bitPattern)
        note(a < Int8(-1) ? 1 : 0); note(a >= UInt128.max ? 1 : 0); note(a == UInt(7) ? 1 : 0); note(T(exactly: Double(a)) ?? 9)
    }
    print(T.self, T.min, T.max, T.bitWidth, T.isSigned, digest)
}
survey(Int.self); survey(UInt.self); survey(Int8.self); survey(UInt8.self); survey(Int16.self); survey(UInt16.self)
survey(Int32.self); survey(UInt32.self); survey(Int64.self); survey(UInt64.self); survey(Int128.self); survey(UInt128.self)
print(Int(-2.9), UInt8(255.9), Int8(exactly: 1.5) as Any, Int(exactly: -0x1p63) as Any, UInt8(200).distance(to: 3), Int8(-100).advanced(by: 200))
