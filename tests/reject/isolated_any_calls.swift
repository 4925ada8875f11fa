func synchronous(_ body: @isolated(any) () -> Int) -> Int {
    body() // error: cannot be used from synchronous code
}
func unmarked(_ body: @isolated(any) () -> Int) async -> Int {
    body() // error: await
}
func converted(_ body: @escaping @isolated(any) () -> Int) -> () async -> Int {
    body
}
