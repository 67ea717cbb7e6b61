//! `db query`.

use serde_json::{Value, json};

use super::*;
use crate::support::assert_refused;

fn query(site: &Site, flags: &str) -> Invocation {
    site.halmark(&format!("query --database-path db {flags}"))
}

fn adds() -> Site {
    let site = Site::new();
    site.operator("Add", &[(8, "1.25"), (64, "N/A"), (4096, "90")]);
    site
}

#[test]
fn a_hit_shows_only_its_row() {
    let site = adds();
    let before = site.snapshot();
    for flags in [
        "--op Add --shapes 8 --types FLOAT",
        "--op=Add.csv --input-shapes=8 --input-data-types=FLOAT --input_formats=ND",
        "--op Add --output-shapes 8 --output-types FLOAT --input-types FLOAT",
    ] {
        let run = query(&site, flags).run();
        run.success().stdout_has("Add.csv:2").stdout_has("1.25");
        assert_eq!(run.stdout.lines().count(), 2, "{run}");
    }
    assert_eq!(site.snapshot(), before);
}

#[test]
fn an_absent_time_is_null() {
    let answer = query(&adds(), "--op Add --shapes 64 --format json").run();
    let answer = answer.success().json();
    assert_eq!(answer["nearest"], json!([]));
    for key in ["latency_us", "isolated_us", "in_model_mean_us"] {
        assert_eq!(answer["rows"][0].get(key), Some(&Value::Null), "{key}");
    }
}

#[test]
fn a_miss_fails_and_shows_the_nearest_rows_apart() {
    let site = adds();
    let run = query(&site, "--op Add --shapes 4000").run();
    run.code(1)
        .stdout_has("No row of Add matches.")
        .stdout_has("4096");
    let run = query(&site, "--op Add --shapes 4000 --format json").run();
    let answer = run.code(1).json();
    assert_eq!(answer["operator"], "Add");
    assert_eq!(answer["rows"], json!([]));
    assert_eq!(answer["nearest"][0]["input_shapes"], "4096");
}

#[test]
fn a_matmul_is_found_with_its_weight_either_way_round() {
    let site = Site::new();
    let row = r#""6,32;80,32",FLOAT;FLOAT,ND;ND,"6,80",FLOAT,4.5"#;
    site.write(
        "db/MatMulV2.csv",
        &format!("{OPERANDS},{ISOLATED}\n{row}\n"),
    );
    for shapes in ["6,32;80,32", "6x32;32x80"] {
        let flags = format!("--op MatMulV2 --shapes {shapes} --output-shapes 6,80");
        query(&site, &flags).run().success().stdout_has("4.5");
    }
}

#[test]
fn mistakes_are_named() {
    let site = adds();
    assert_refused(&query(&site, "--op Adx").run(), 2, &["Adx", "Add"]);
    assert_refused(&query(&site, "--shapes 8").run(), 2, &["--op"]);
    let elsewhere = site.halmark("query --database-path nowhere --op Add");
    assert_refused(&elsewhere.run(), 1, &["nowhere"]);
    assert!(!site.path("nowhere").exists());
}
