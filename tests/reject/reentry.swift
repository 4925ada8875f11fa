let external: (() -> Void) -> Void = { _ in }
func each(_ body: (() -> Void) -> Void) {}

func pass(first: (() -> Void) -> Void, second: (() -> Void) -> Void, plain: () -> Void, count: () -> Int, take: (Int) -> Void) {
  first { first {} }  // error: the non-escaping 'first' cannot be passed
  second { first {} }  // error: the non-escaping 'first' cannot be passed
  first(plain)  // error: the non-escaping 'plain' cannot be passed
  first { external {} }
  first { each { inner in inner() } }
  external { first {} }
  take(count())
}
