func survey<T: BinaryFloatingPoint>(_: T.Type) {
    let samples: [T] = [0, -0.0, 1, -2.5, 0.1, .pi, .leastNonzeroMagnitude, .leastNormalMagnitude * 0.75, .greatestFiniteMagnitude, -.infinity, .nan]
    for x in samples {
        print(x, x.exponent, x.significand, x.ulp, x.nextUp, x.nextDown.magnitude, x.binade, x.significandWidth, x.floatingPointClass, abs(x))
        print(" ", Float16(x), Float(x), Double(x), Float(exactly: x) as Any, Int16(exactly: x) as Any, T(sign: .minus, exponent: -3, significand: x))
    }
    let rules: [FloatingPointRoundingRule] = [.toNearestOrAwayFromZero, .toNearestOrEven, .up, .down, .towardZero, .awayFromZero]
    print(rules.map { (-2.5 as T).rounded($0) }, T(7).remainder(dividingBy: 2), T(-7).truncatingRemainder(dividingBy: 2), T(2).squareRoot())
    print(T.minimum(.nan, 1), T.maximumMagnitude(-3, 2), T(UInt128.max), T(Int128.min + 1))
}
survey(Float16.self); survey(Float.self); survey(Double.self)
print(Array(stride(from: 0, through: 1, by: 0.1)), Array(stride(from: Float(1), to: 0, by: -0.3)))
