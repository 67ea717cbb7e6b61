//! The values of `--input`, a line for each.

use halmark_tensor::{ScalarType, Tensor, TensorType, Value, ValueHint, ValueParser};

use crate::Target;
use crate::support::explained;

pub(super) const TARGET: Target = Target::new(harness, seeds);

/// A larger tensor rightly takes time and memory.
const MAX_ELEMENTS: usize = 1024;

fn harness(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    let hints = [
        ValueHint::Unknown,
        ValueHint::AnyTensor,
        ValueHint::Scalar(ScalarType::I32),
        ValueHint::Scalar(ScalarType::F64),
        ValueHint::Tensor("?x2xf16".parse().unwrap()),
    ];
    for line in text.lines().take(4) {
        if let Some(parsed) = explained(line.parse::<TensorType>()) {
            assert_eq!(parsed.to_string().parse(), Ok(parsed));
        }
        if is_large(line) {
            continue;
        }
        explained(line.parse::<Tensor>()).inspect(check);
        if may_name_a_file(line) {
            continue;
        }
        for hint in hints.chunks(1) {
            for value in explained(ValueParser::default().parse(&[line], hint)).unwrap_or_default()
            {
                if let Value::Tensor(tensor) | Value::Storage(tensor) = &value {
                    check(tensor);
                }
            }
        }
    }
}

/// Whether the sizes before the `=` multiply to many elements, yet not to more than can be counted.
fn is_large(line: &str) -> bool {
    let declared = line.split('=').next().unwrap_or_default();
    let (sizes, _) = declared.rsplit_once(['x', 'X']).unwrap_or_default();
    let sizes = sizes.split(|it: char| !it.is_ascii_digit());
    let count = (sizes.filter_map(|it| it.parse::<usize>().ok()))
        .try_fold(1_usize, |count, size| count.checked_mul(size.max(1)));
    count.is_some_and(|count| count > MAX_ELEMENTS)
}

fn may_name_a_file(line: &str) -> bool {
    let is_padding = |it: char| it.is_whitespace() || "\"'".contains(it);
    (line.split('=')).any(|part| {
        part.trim_start_matches(is_padding)
            .starts_with(['@', '+', '*'])
    })
}

fn check(tensor: &Tensor) {
    let length = tensor.element_type().byte_length(tensor.element_count());
    assert_eq!(length, Some(tensor.bytes().len()));
    assert!(
        tensor
            .to_string()
            .starts_with(&tensor.tensor_type().to_string())
    );
}

fn seeds() -> Vec<Vec<u8>> {
    let texts = [
        "2x2xf32=[1 2.5f][-inf nan]",
        "tensor<2x?xbf16>=0x1.8p1, 1e-3, 3, 4",
        "&4xui8='0xff true 3.0 4'",
        "3xi32=random(-5,100)\n2xf8E4M3FN=random",
        "4xi4=21 43\n3xsi24=-1",
        "2xcomplex<f32>=1+2j -3j\n2x*16=0A0B",
        "0x3xfloat64\n(null)\n7\n\"f64=1.5\"",
    ];
    texts.map(Vec::from).into()
}
