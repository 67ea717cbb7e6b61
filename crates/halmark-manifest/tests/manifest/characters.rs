//! Characters that editors and web pages leave in a file.

use crate::support::{OPS, PIPELINE, assert_refused, first_text, graph, open};

#[test]
fn a_carriage_return_alone_ends_a_line() {
    let manifest = PIPELINE.replace('\n', "\r");
    open(&manifest, &OPS.replace('\n', "\r")).unwrap();
    assert_refused(open(&manifest, "\r\r?"), "ops.wgsl:3:1");
}

#[test]
fn an_invisible_character_is_named() {
    let paste = |text: &str| text.replace("= ", "=\u{a0}");
    assert_refused(open(&paste(PIPELINE), OPS), "invisible U+00A0");
    assert_refused(open(PIPELINE, &paste(OPS)), "invisible U+00A0");
}

#[test]
fn a_mark_of_writing_direction_does_not_hide_a_constant() {
    let shader = OPS.replace("const UNROLL", "const UNROLL\u{200e}");
    assert!(first_text(&graph(PIPELINE, &shader).unwrap()).contains("\u{200e} = 2;"));
}

#[test]
fn hostile_text_neither_steers_the_terminal_nor_forges_a_line() {
    let manifest = format!("{PIPELINE}\t'\u{202e}名' = 1\n\"a\\nb\" = 1");
    let error = open(&manifest, OPS).unwrap_err();
    for expected in [
        "unknown key `\\u{202e}名`",
        "\n  31 |  '\\u{202e}名' = 1\n     |  ^^^^^^^^^^^^\n",
        "unknown key `a\\nb`",
    ] {
        assert!(error.contains(expected), "{error}");
    }
}
