//! The folder that a device and its versions name.

use halmark_tests::iree;

use super::*;
use crate::support::assert_refused;

const DEFAULT_DEVICE: &str = "ATLAS_800_A3_752T_128G_DIE";

fn update(site: &Site, flags: &str) -> Invocation {
    site.profile("PROF_1", &[("Add", 8, 1.0)]);
    site.halmark(&format!("update --prof-path PROF_1 {flags}"))
}

#[track_caller]
fn assert_updated(site: &Site, device: &str, folder: &str) {
    let text = site.read(&format!("data/{device}/vllm_ascend/{folder}/Add.csv"));
    assert!(text.contains("1.000000"), "{text}");
}

#[test]
fn given_versions_name_the_folder() {
    for (flags, device) in [
        (
            "--vllm-version v0.7 --torch-version torch2.1+cpu --cann-version CANN8.0",
            DEFAULT_DEVICE,
        ),
        (
            "--device TEST_DEVICE --vllm-version vllm0.7_torch2.1_cann8.0",
            "TEST_DEVICE",
        ),
    ] {
        let site = Site::new();
        update(&site, flags).arg("--data-root=data").run().success();
        assert_updated(&site, device, "vllm0.7_torch2.1_cann8.0");
    }
}

#[test]
fn versions_come_from_installed_packages_and_from_cann_s_files() {
    let site = Site::new();
    for (name, version) in [("vllm_ascend", "0.9.1rc2"), ("torch", "2.5.1+cpu")] {
        let metadata = format!("Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n");
        site.write(&format!("lib/{name}-1.dist-info/METADATA"), &metadata);
    }
    site.write("cann/ascend_toolkit_install.info", "version=8.1.RC1\n");
    let run = || {
        update(&site, "--data-root data")
            .path_arg("--python=", iree::install().unwrap().python())
            .env("PYTHONPATH", site.path("lib"))
            .env("ASCEND_HOME_PATH", site.path("cann"))
            .run()
    };
    run().success();
    assert_updated(&site, DEFAULT_DEVICE, "vllm0.9.1rc2_torch2.5.1_cann8.1.RC1");

    site.write("lib/torch.py", "print('chatter', end='')")
        .write("lib/torch_npu.py", "class version:\n    cann = '8.2'\n");
    run().success();
    assert_updated(&site, DEFAULT_DEVICE, "vllm0.9.1rc2_torch2.5.1_cann8.2");
}

#[test]
fn a_folder_that_cannot_be_named_is_not_made() {
    let site = Site::new();
    for (flags, status, words) in [
        (
            "--cann-version 8",
            1,
            &["of vllm, torch;", "--torch-version"][..],
        ),
        ("--device H100", 2, &["H100", DEFAULT_DEVICE]),
        ("--torch-version ../2", 2, &["../2"]),
        (
            "--vllm-version vllm1_torch2_cann3 --cann-version 4",
            2,
            &["whole folder"],
        ),
    ] {
        let run = update(&site, flags).arg("--data-root=data").run();
        assert_refused(&run, status, words);
    }
    let run = update(&site, "").run();
    assert_refused(&run, 2, &["--database-path", "--data-root"]);
    assert!(!site.path("data").exists());
}

#[test]
fn a_named_folder_needs_no_versions_and_keeps_to_one_device() {
    let site = Site::new();
    let flags = "--database-path db --data-root data --device";
    update(&site, flags).arg("Atlas 300I").run().success();
    assert_eq!(site.column("Add", ISOLATED), ["1.000000"]);
    let run = update(&site, flags).arg("TEST_DEVICE").run();
    assert_refused(&run, 1, &["Atlas 300I", "TEST_DEVICE"]);
}
