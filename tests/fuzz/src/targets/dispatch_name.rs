//! The names that the compiler gives to dispatch functions.

use halmark_iree::DispatchName;

use crate::Target;

pub(super) const TARGET: Target = Target::new(harness, seeds);

fn harness(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    if let Some(name) = DispatchName::parse(&text) {
        assert!(!name.operation.is_empty() && text.contains(name.operation));
        assert!(text.ends_with(name.suffix));
    }
}

fn seeds() -> Vec<Vec<u8>> {
    let names = [
        "main_dispatch_0_matmul_Dx16x24_f16xf16xf32",
        "main$async_dispatch_12_conv_2d_nhwc_1x8_bf16_pack",
        "f_dispatch_3_softmax_4x8xf32_dispatch_tensor_store",
        "f_dispatch_4_slow_memcpy",
    ];
    names.map(Vec::from).into()
}
