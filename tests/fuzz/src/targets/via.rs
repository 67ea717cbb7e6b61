//! What comes through the connection of `--via`. The frames are private, so they are compiled in here.

#[path = "../linked/frames.rs"]
mod frames;

use std::io;

use serde_json::Value;

use crate::Target;

pub(super) const TARGET: Target = Target::new(harness, seeds);

fn harness(mut input: &[u8]) {
    while let Ok(line) = frames::read::<Value>(&mut input) {
        let Ok(frame) = line else { continue };
        let mut again = Vec::new();
        frames::write(&mut again, &frame, None).unwrap();
        assert!(frames::read::<Value>(&mut &again[..]).unwrap().is_ok());
        if let Some(bytes) = frame["File"].as_u64() {
            let fits = bytes <= input.len() as u64;
            assert_eq!(
                frames::copy(&mut input, bytes, io::sink(), || {}).is_ok(),
                fits
            );
        }
    }
}

fn seeds() -> Vec<Vec<u8>> {
    let talk = r#"Welcome
$ halmark:"Alive"
halmark:{"File":5}
a
b c
halmark:{"Output":"halmark:{\n"}
halmark:{"End":0}
"#;
    vec![talk.into()]
}
