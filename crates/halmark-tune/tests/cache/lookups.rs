//! Which winners a later run gets.

use crate::support::*;
use halmark_graph::manifest::{Manifest, Settings, Shader, ShaderOptions};
use halmark_program::Value;
use halmark_tensor::Tensor;
use halmark_tune::cache::{Cache, Key, Labels, Lookup, Part, Timing, Trial};

/// The kernel's lookup, and the `WG` that it then has.
fn look_up(edits: &[(&str, &str)], settings: &Settings) -> (Lookup, String) {
    let manifest = manifest(edits);
    let (tuned, mut lookups) = sample().apply(&device(), &manifest, settings, None);
    let values = manifest.kernels().next().unwrap().values(&tuned).unwrap();
    (lookups.remove(0).1, values[0].1.to_string())
}

#[test]
fn an_override_beats_the_cache_which_beats_the_manifest() {
    assert_eq!(
        look_up(&[], &Settings::new()),
        (Lookup::Hit(wg(128)), "128".into())
    );
    let fixed = Settings::new().with_override("WG=16").unwrap();
    assert_eq!(look_up(&[], &fixed), (Lookup::Overridden, "16".into()));
}

#[test]
fn a_miss_says_what_changed() {
    let miss = Lookup::Miss(Labels::new("k"), vec![Part::Uniforms]);
    assert_eq!(
        look_up(&[("0.5", "0.25")], &Settings::new()),
        (miss, "64".into())
    );
}

#[test]
fn a_winner_that_would_launch_something_else_is_stale() {
    // At the default values both edits change nothing.
    for edit in [
        ("1024 / WG", "16"),
        ("tune =", "restrict = [\"WG < 100\"]\ntune ="),
    ] {
        assert_eq!(
            look_up(&[edit], &Settings::new()),
            (Lookup::Stale, "64".into())
        );
    }
}

#[test]
fn a_bare_shader_hits_without_the_tuners_flags() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("k.wgsl");
    let inputs = |bias: f32| {
        [&[0.0; 1024][..], &[bias]]
            .map(|it| Value::from(Tensor::from_slice(vec![it.len()], it).unwrap()))
    };
    for declaration in ["WG: u32 = 64", "WG: u32"] {
        std::fs::write(&path, SHADER.replace("WG: u32 = 64", declaration)).unwrap();
        let shader = Shader::open(&path).unwrap();
        let options = ShaderOptions::new()
            .with_entry_point("fill")
            .with_workgroups("1024 / WG")
            .with_inputs(["1024xf32", "1xf32"].map(|it| it.parse().unwrap()));
        let tuning = options
            .clone()
            .with_override("WG=16")
            .with_tune("WG=16,128");
        let tuning = Manifest::from_shader(&shader, &tuning).unwrap();
        let key = Key::new(
            &device(),
            &tuning.instantiate(&Settings::new()).unwrap(),
            "fill",
        );
        let key = key
            .unwrap()
            .with_shader_inputs(&shader.entry_points()[0], &inputs(1.0));
        let (launches, timing) = (
            launches_in(&tuning, "fill", 128),
            Timing::new(9, 1).unwrap(),
        );
        let mut cache = Cache::new();
        (cache.entry(&key, &Labels::new("fill"))).insert(Trial::measured(
            &wg(128),
            launches,
            timing,
        ));

        let hits = |options: &ShaderOptions, device, bias| {
            let later = Manifest::from_shader(&shader, options).unwrap();
            let (_, lookups) = cache.apply(&device, &later, &Settings::new(), Some(&inputs(bias)));
            lookups == [("fill".into(), Lookup::Hit(wg(128)))]
        };
        let mut other = device();
        other.driver = None;
        assert!(hits(&options, device(), 1.0));
        assert!(!hits(&options, device(), 2.0));
        assert!(!hits(&options, other, 1.0));
        assert!(!hits(
            &options.clone().with_workgroups("512 / WG"),
            device(),
            1.0
        ));
        assert!(!hits(&options.with_override("SCALE=3"), device(), 1.0));
    }
}
