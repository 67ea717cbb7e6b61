// The source of collatz.vmfb, which lets the tests read a real compiler's output without one.
// `cargo xtask fixtures` compiles it.
module @collatz {
  func.func private @next(%n: i64) -> i64 attributes {noinline} {
    %one = arith.constant 1 : i64
    %three = arith.constant 3 : i64
    %odd = arith.trunci %n : i64 to i1
    %half = arith.shrui %n, %one : i64
    %tripled = arith.muli %n, %three : i64
    %grown = arith.addi %tripled, %one : i64
    %next = arith.select %odd, %grown, %half : i64
    return %next : i64
  }

  // The number of steps that the Collatz sequence takes from %start to 1.
  func.func @steps(%start: i64) -> i32 {
    %zero = arith.constant 0 : i32
    %one = arith.constant 1 : i32
    %end = arith.constant 1 : i64
    %last:2 = scf.while (%n = %start, %count = %zero) : (i64, i32) -> (i64, i32) {
      %more = arith.cmpi sgt, %n, %end : i64
      scf.condition(%more) %n, %count : i64, i32
    } do {
    ^bb0(%n: i64, %count: i32):
      %next = func.call @next(%n) : (i64) -> i64
      %counted = arith.addi %count, %one : i32
      scf.yield %next, %counted : i64, i32
    }
    return %last#1 : i32
  }
}
