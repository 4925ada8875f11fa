// flags: -O -emit-sil
// only: subject
@inline(never) func subject() -> [Int] { [2, 3, 5] }
