//! Weights are used where they lie in the mapped file.

use std::fs::File;

use halmark_tests::workspace::{Profile, halmark_binary};
use halmark_tests::{Invocation, compile_text};

const WEIGHT_BYTES: usize = 16 << 20;

#[test]
fn a_module_runs_with_less_writable_memory_than_its_weights() {
    // Not all alike, which the compiler would turn into a fill.
    let weights = format!("{}07", "01".repeat(WEIGHT_BYTES - 1));
    let module = compile_text(&format!(
        r#"func.func @main(%at: tensor<i32>) -> tensor<i8> {{
             %weights = arith.constant dense<"0x{weights}"> : tensor<{WEIGHT_BYTES}xi8>
             %empty = tensor.empty() : tensor<i8>
             %picked = linalg.map ins(%at : tensor<i32>) outs(%empty : tensor<i8>)
               (%number: i32, %unused: i8) {{
                 %index = arith.index_cast %number : i32 to index
                 %weight = tensor.extract %weights[%index] : tensor<{WEIGHT_BYTES}xi8>
                 linalg.yield %weight : i8
               }}
             return %picked : tensor<i8>
           }}"#
    ));
    // Linux counts private writable memory against this limit, and no read-only mapping.
    let script = format!("ulimit -d {} && exec \"$@\"", WEIGHT_BYTES / 1024);
    let limited = || {
        Invocation::new("sh")
            .args(["-c", &script, "sh"])
            .arg(halmark_binary(Profile::Dev).unwrap())
            .args(["run", "--device=local-sync"])
            .arg(format!("--input=i32={}", WEIGHT_BYTES - 1))
    };
    limited().module(&module).run().success().stdout_has("i8=7");

    // A module on standard input has to be copied, which shows that the limit holds.
    let copied = limited().module("-").stdin(File::open(&module).unwrap());
    copied.run().code(1).stderr_has("memory");
}
