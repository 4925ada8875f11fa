precedencegroup Loose { higherThan: Missing } // error: unknown precedence group 'Missing'

func arithmetic(_ n: Int) {
    let small: Int8 = 100 + 28 // error: overflows 'Int8'
    print(small, Int.max - 1 + 1, n &+ Int.max)
    print(UInt.min - 1) // error: overflows 'UInt'
    print(n % (2 - 2)) // error: division by zero
}

func afterSyntaxError() {
    let lost = 1 + ) // error: expected an expression
    print(lost)
}

func stillChecked() -> Int { "one" } // error: cannot convert
