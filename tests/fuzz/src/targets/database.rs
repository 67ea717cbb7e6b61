//! A database's origin file, and the journal of an update that was killed.

use std::fs;

use halmark_db::{Database, Origin, Source};

use crate::Target;
use crate::support::{explained, explained_in, format_sample, scratch_file, scratch_path};

pub(super) const TARGET: Target = Target {
    cases: 300,
    ..Target::new(harness, seeds)
};

const TABLE: &[u8] = b"Input Shapes,Output Shapes,Average Duration(us)\n1,1,2.5\n";

fn harness(input: &[u8]) {
    let folder = scratch_path("database");
    for name in ["halmark-db.json", ".halmark-db.journal"] {
        fs::remove_dir_all(&folder).ok();
        fs::create_dir(&folder).unwrap();
        let [table, ..] = ["Add.csv", ".halmark-db.0.tmp", ".halmark-db.1.tmp"]
            .map(|name| scratch_file(&format!("database/{name}"), TABLE));
        let outside = scratch_file("Add.csv", b"outside");
        scratch_file(&format!("database/{name}"), input);

        let database = Database::at(&folder);
        explained_in(&folder, database.clone().without_recovery().operators());
        explained(database.check_source(&Source::Recorded(Origin::new("a device"))));
        assert_eq!(fs::read(table).unwrap(), TABLE);
        assert_eq!(fs::read(outside).unwrap(), b"outside");
    }
}

fn seeds() -> Vec<Vec<u8>> {
    let journal = r#"{"format": 1, "files": [{"path": "Mul.csv", "before": null},
        {"path": "Add.csv", "before": "0123456789abcdef"}]}"#;
    vec![
        journal.into(),
        journal.replace("Add", "../Add").into(),
        format_sample("database-v1-killed/.halmark-db.journal"),
        format_sample("database-v1-recorded/halmark-db.json"),
    ]
}
