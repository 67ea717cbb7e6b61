//! A CSV file, as a profile and as an operator's file.

use std::fs;

use halmark_db::{Database, Profile, ProfileOptions, Query, UpdateOptions};
use halmark_tests::workspace;

use crate::Target;
use crate::support::{explained, explained_in, format_sample, scratch_file, scratch_path};

pub(super) const TARGET: Target = Target {
    cases: 500,
    ..Target::new(harness, seeds)
};

fn harness(input: &[u8]) {
    let path = scratch_file("profile.csv", input);
    let mut options = ProfileOptions::default();
    options.salvage = input.len().is_multiple_of(2);
    let profiles = [
        Profile::read_isolated(&[&path], &options),
        Profile::read_in_model(&[&path], &options),
    ];
    let profiles = profiles
        .into_iter()
        .filter_map(|it| explained_in(&path, it));
    let measurements = Vec::from_iter(profiles.flat_map(|it| it.measurements().to_vec()));
    let mut times = measurements.iter().filter_map(|it| it.isolated_us);
    assert!(times.all(f64::is_finite));

    let database = Database::at(scratch_path("operators"));
    fs::create_dir_all(database.path()).unwrap();
    for operator in ["MatMulV2", "DispatchFFNCombine"] {
        let path = scratch_file(&format!("operators/{operator}.csv"), input);
        let mut options = UpdateOptions::default();
        (options.dry_run, options.prune) = (true, true);
        explained(database.update(&measurements, &options));
        let mut query = Query::new(operator);
        query.input_shapes = Some("128,512;1024,512".into());
        explained(database.query(&query));
        fs::remove_file(path).unwrap();
    }
}

fn seeds() -> Vec<Vec<u8>> {
    let profile =
        |name| fs::read(workspace::root().join("docs/examples/ascend").join(name)).unwrap();
    let spreadsheet = "sep=;\r\nA title\r\nOP Type;Task Duration(us);Average Duration(us);Input \
        Shapes;Output Shapes;EP Size\r\nMatMulV2;1.234,5;2,5;\"2,3;3,4\";\"2,4\";8\r\n;;\r\n";
    let marked = format!("\u{feff}{spreadsheet}");
    let utf16 = marked.encode_utf16().flat_map(u16::to_le_bytes);
    vec![
        profile("op_summary.csv"),
        profile("kernel_details.csv"),
        format_sample("database-v1-ascend/MatMulV2.csv"),
        format_sample("database-v1-recorded/scale.csv"),
        spreadsheet.into(),
        utf16.collect(),
        // A note in GBK.
        b"Input Shapes,Note\r\n4,\xbc\xd3\xb7\xa8\r\n".into(),
    ]
}
