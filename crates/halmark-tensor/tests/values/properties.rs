//! Round trips, and input of any kind.

use halmark_tensor::{ElementType, Tensor, Tolerance};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use crate::{hint, read};

const TYPES: &[&str] = &[
    "i8", "ui16", "si32", "i64", "ui64", "f16", "bf16", "f32", "f64", "cf64", "f8E5M2", "*24",
    "i4", "ui2", "si24",
];

const FRAGMENTS: &[&str] = &[
    "2x",
    "0x",
    "?x",
    "x",
    "f32",
    "i4",
    "i1",
    "ui64",
    "f8E8M0FNU",
    "cf64",
    "f6",
    "=",
    "=",
    " ",
    ",",
    "1",
    "0A",
    "-",
    ".",
    "e",
    "p",
    "j",
    "nan",
    "é",
    "[",
    "(",
    ")",
    "\"",
    "&",
    "random",
    "tensor<",
    ">",
    "99999999999999999999",
];

fn tensors() -> impl Strategy<Value = Tensor> {
    (select(TYPES), vec(0..4usize, 0..4)).prop_flat_map(|(name, shape)| {
        let element_type: ElementType = name.parse().unwrap();
        let length = element_type.byte_length(shape.iter().product()).unwrap();
        vec(any::<u8>(), length)
            .prop_map(move |bytes| Tensor::new(element_type, shape.clone(), bytes).unwrap())
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn printed_tensors_read_back(original in tensors()) {
        let again: Tensor = original.to_string().parse().unwrap();
        prop_assert_eq!(Tolerance::default().compare(&original, &again), Ok(()));
    }

    #[test]
    fn saved_tensors_read_back(original in tensors()) {
        let mut bytes = Vec::new();
        original.write_npy(&mut bytes).unwrap();
        let mut again = Tensor::read_npy(&mut bytes.as_slice()).unwrap();
        if again.element_type().bit_count() > original.element_type().bit_count() {
            again = again.convert(original.element_type()).unwrap();
        }
        prop_assert_eq!(Tolerance::exact().compare(&original, &again), Ok(()));
    }

    #[test]
    fn any_text_is_a_value_or_an_error_that_quotes_it(
        start in select(&["", "3xi4=", "2xf16=", "cf64=", "ui64=random("][..]),
        fragments in vec(select(FRAGMENTS), 0..7),
    ) {
        let text = start.to_owned() + &fragments.concat();
        for hints in [vec![], vec![hint("?x2xf32")]] {
            match read(&[&text], &hints) {
                Ok(printed) => prop_assert!(printed.contains('=')),
                Err(error) => prop_assert!(error.to_string().contains(&text)),
            }
        }
    }

    #[test]
    fn a_damaged_npy_gives_no_more_than_it_holds(
        original in tensors(),
        edits in vec((0..80usize, select(&b"\0\xFF019,()'V>T"[..])), 1..4),
    ) {
        let mut bytes = Vec::new();
        original.write_npy(&mut bytes).unwrap();
        for (index, byte) in edits {
            bytes[index] = byte;
        }
        let length = Tensor::read_npy(&mut bytes.as_slice()).map_or(0, |read| read.bytes().len());
        prop_assert!(length < bytes.len());
    }
}

#[test]
fn every_small_float_survives_a_trip_through_f64() {
    for name in [
        "f16",
        "bf16",
        "f8E5M2",
        "f8E4M3FN",
        "f8E5M2FNUZ",
        "f8E4M3FNUZ",
        "f8E8M0FNU",
    ] {
        let element_type: ElementType = name.parse().unwrap();
        let (count, width) = (
            1usize << element_type.bit_count(),
            element_type.bit_count() / 8,
        );
        let bytes = (0..count)
            .flat_map(|bits| bits.to_le_bytes().into_iter().take(width))
            .collect();
        let all = Tensor::new(element_type, vec![count], bytes).unwrap();
        let again = all
            .convert(ElementType::F64)
            .unwrap()
            .convert(element_type)
            .unwrap();
        let pairs = all.bytes().chunks(width).zip(again.bytes().chunks(width));
        for (index, (before, after)) in pairs.enumerate() {
            let both_nan = [&all, &again]
                .iter()
                .all(|each| each.get_f64(index).unwrap().is_nan());
            assert!(before == after || both_nan, "{name} pattern {index:#x}");
        }
    }
}
