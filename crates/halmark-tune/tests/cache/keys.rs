//! What a key covers, and what it leaves out.

use crate::support::*;
use halmark_hal::DeviceInfo;
use halmark_tune::cache::{Key, Part};

#[test]
fn each_change_of_the_launches_is_named() {
    let repeated = "steps = [{ kernel = \"k\", bind = { out = \"data\", bias = 0.5 } }, ";
    for (edit, part) in [
        (("SCALE + bias", "bias + SCALE"), Part::Source),
        (("\"fill\"", "\"other\""), Part::Entry),
        (("[1024]", "[2048]"), Part::Sizes),
        (("steps = [", repeated), Part::Sizes),
        (("1024 / WG", "512 / WG"), Part::Workgroups),
        (("2.0", "3.0"), Part::FixedValues),
        (("0.5", "0.25"), Part::Uniforms),
    ] {
        let changed = Key::new(&device(), &graph(&[edit]), "k").unwrap();
        assert_eq!(changed.differences(&key()), [part], "{edit:?}");
        assert_ne!(
            launches_in(&manifest(&[edit]), "k", 32),
            launches(32),
            "{edit:?}"
        );
    }
}

#[test]
fn each_change_of_the_device_is_named() {
    let graph = graph(&[]);
    let changed = |change: fn(&mut DeviceInfo)| {
        let mut device = device();
        change(&mut device);
        Key::new(&device, &graph, "k").unwrap().differences(&key())
    };
    assert_eq!(
        changed(|it| it.settings[0].1 = "off".into()),
        [Part::ShaderChecks]
    );
    assert_eq!(changed(|it| it.description.push('2')), [Part::Adapter]);
    assert_eq!(changed(|it| it.limits[0].1 += 1), [Part::Limits]);
    assert_eq!(changed(|it| it.features.truncate(1)), [Part::Features]);
    assert_eq!(changed(|it| it.name = "dx12://0".into()), [Part::Backend]);
    assert_eq!(changed(|it| it.driver = None), [Part::Driver]);
    assert_eq!(changed(|it| it.name = "vulkan://3".into()), []);
    assert_eq!(changed(|it| it.features.reverse()), []);
}

#[test]
fn names_positions_and_candidates_do_not_count() {
    let elsewhere = graph(&[
        (
            "[buffers]",
            "[buffers]\nfirst = { type = \"f32\", shape = [4] }",
        ),
        (
            "[kernels.k]",
            "[kernels.early]\nsource = \"k.wgsl\"\nentry = \"other\"\nworkgroups = [1]\n[kernels.renamed]",
        ),
        (
            "{ kernel = \"k\"",
            "{ kernel = \"early\", bind = { out = \"first\", bias = 1.0 } }, { kernel = \"renamed\"",
        ),
        ("data", "result"),
        ("[32, 64, 128]", "[256, 16]"),
    ]);
    assert_eq!(Key::new(&device(), &elsewhere, "renamed"), Some(key()));
    assert_eq!(Key::new(&device(), &elsewhere, "k"), None);
}
