use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

/// Input shapes, types and formats, and output shapes and types, with `|` between them.
fn of(operator: &str, row: &str) -> Signature {
    let mut cells = row.split('|');
    let mut next = || cells.next().unwrap_or("");
    let cells = KeyCells {
        input_shapes: next(),
        input_types: next(),
        input_formats: next(),
        output_shapes: next(),
        output_types: next(),
        ep_size: next(),
        kernel_id: next(),
    };
    Signature::new(operator, cells)
}

#[test]
fn rows_of_one_workload_share_a_signature() {
    for (operator, first, second) in [
        ("Add", r#" "(3, 7);[7]" |F; F"#, "3,7;7|F;F"),
        (
            "Attention",
            "2,9;();None;5;()|H;U;H;I;U|ND;NULL;ND;ND;NULL|9,2;()|H;F",
            "2,9;;;5;|H;;;I;|ND;;;ND;|9,2;|H;",
        ),
        ("Slice", "6,9;2;2|H;I;I|NCL;ND;ND|3,9", "6,9|H|ND|3,9"),
        ("TransposeAiCore", "6,9;2|H;I|ND;ND|9,6", "6,9|H|ND|9,6"),
        (
            "Index",
            "90,8;1;2;12|H;J;J;I|ND;ND;ND;ND|12,8",
            "90,8;12|H;I|ND;ND|12,8",
        ),
        ("MatMulV2", "3,5;7,5|H;H||3,7", "3,5;5,7|H;H||3,7"),
        ("MatMulV3", "3,5;7,5;|H;H;U||3,7", "5,3;5,7|H;H||3,7"),
        ("MatMulV3", "3,5;7,5;7|H;H;F||3,7", "3,5;5,7;7|H;H;F||3,7"),
        ("MatMulCommon", "5,3;5,3|||3,3", "3,5;3,5|||3,3"),
        ("Add", "4|||||8", "4|||||16"),
        (
            "Add",
            "4|DT_BF16|ND|4|FLOAT||AB12",
            "4|dt_bf16|nd|4|Float||ab12",
        ),
        (EXPERT_PARALLEL, "4|||||16.0", "4||||| 16"),
    ] {
        assert_eq!(of(operator, first), of(operator, second));
    }
}

#[test]
fn different_workloads_do_not() {
    for (operator, first, second) in [
        ("MatMulV2", "3,5;7,5;7|H;H;H||3,7", "3,5;7,5|H;H||3,7"),
        ("MatMulV2", "3,5;7,5;7|H;H;H||3,7", "3,5;7,5;7|H;H;F||3,7"),
        ("MatMulV2", "3,5;7,5", "3,5;5,7"),
        ("MatMulV2", "2,3,5;7,5|||3,7", "2,3,5;5,7|||3,7"),
        ("BatchMatMulV2", "3,5;7,5|||3,7", "3,5;5,7|||3,7"),
        ("Index", "90,8;1;12", "90,8;1;13"),
        ("Add", "4|FLOAT", "4|DT_FLOAT"),
        ("Add", ";4", "4;"),
        ("Add", ";|F;F", ""),
        ("Add", "4||||||ab12", "4||||||cd34"),
        ("Add", "4||||||ab12", "4"),
        (EXPERT_PARALLEL, "4|||||8", "4|||||16"),
    ] {
        assert_ne!(of(operator, first), of(operator, second));
    }
}

#[test]
fn a_label_shows_the_cells_as_written() {
    assert_eq!(label(r#""3, 7""#, "", ""), r#""3, 7" -> N/A"#);
    assert_eq!(label("3", "7", "blur"), "3 -> 7 (blur)");
    assert_eq!(label("", "", "blur"), "blur");
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(5),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_matmul_is_its_three_sizes(m in 1..5, k in 1..5, n in 1..5, flips: [bool; 2]) {
        let shape = |a, b, flip| if flip { format!("{b},{a}") } else { format!("{a},{b}") };
        let row = format!("{};{}|||{m},{n}", shape(m, k, flips[0]), shape(k, n, flips[1]));
        prop_assert_eq!(&*of("MatMulV2", &row).input_shapes, format!("{m},{k};{n},{k}"));
    }

    #[test]
    fn quotes_and_empty_slots_at_the_end_change_nothing(
        operator in prop::sample::select(&["Add", "Slice", INDEX, "MatMulV2"]),
        inputs in "[0-9,; ()é-]{0,12}[1-9]",
        outputs in "[0-9,;]{0,6}",
    ) {
        prop_assert_eq!(
            of(operator, &format!("{inputs}|A;B|C;D|{outputs}|E")),
            of(operator, &format!("\"{inputs};()\"|A;B|C;D| \"{outputs};\"|E"))
        );
    }
}
