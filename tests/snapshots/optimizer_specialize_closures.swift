// flags: -O -emit-sil
// only: subject
@inline(never) func subject<T>(_ value: T, _ step: (T) -> T) -> T { step(step(value)) }
func caller(_ n: Int) -> Int { subject(1) { $0 &+ n } }
