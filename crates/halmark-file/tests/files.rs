//! What becomes of the old file.

use halmark_file::{Draft, OutputFile};
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use tempfile::TempDir;

fn old_file() -> (TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("result");
    fs::write(&path, "old").unwrap();
    (folder, path)
}

fn text(path: &Path) -> String {
    fs::read_to_string(path).unwrap()
}

fn filled(draft: io::Result<Draft>, text: &str) -> Draft {
    let mut draft = draft.unwrap();
    draft.write_all(text.as_bytes()).unwrap();
    draft
}

#[test]
fn a_failed_write_leaves_the_old_file_and_nothing_else() {
    let (folder, path) = old_file();
    let failed = OutputFile::open(&path).unwrap().write(|out| {
        out.write_all(&[b'x'; 100_000])?;
        Err(io::Error::other("the disk is full"))
    });
    let message = failed.unwrap_err().to_string();
    assert!(message.ends_with("result: the disk is full"), "{message}");
    drop(filled(Draft::create(&path), "new"));
    drop(filled(Draft::append(&path), "more"));
    assert_eq!(text(&path), "old");
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}

#[test]
fn a_folder_is_refused_even_before_it_exists() {
    let (folder, _) = old_file();
    for name in ["", "absent/"] {
        let error = OutputFile::open(folder.path().join(name)).unwrap_err();
        assert!(cfg!(windows) || error.kind() == io::ErrorKind::IsADirectory);
    }
}

#[test]
fn an_addition_follows_what_was_stored_meanwhile() {
    let (folder, old) = old_file();
    for (path, expected) in [(old, "old 2 1"), (folder.path().join("new"), " 2 1")] {
        let first = filled(Draft::append(&path), " 1");
        filled(Draft::append(&path), " 2").commit().unwrap();
        first.commit().unwrap();
        assert_eq!(text(&path), expected);
    }
}

#[cfg(unix)]
mod unix {
    use super::*;
    use std::os::unix::fs::{PermissionsExt, symlink};

    #[test]
    fn additions_at_once_lose_nothing() {
        let (_folder, path) = old_file();
        let add = || (0..10).for_each(|_| filled(Draft::append(&path), "+").commit().unwrap());
        std::thread::scope(|scope| (0..4).for_each(|_| drop(scope.spawn(add))));
        assert_eq!(text(&path), format!("old{}", "+".repeat(40)));
    }

    #[test]
    fn a_link_stays_a_link_even_to_a_file_that_is_yet_to_be() {
        let (folder, _) = old_file();
        for name in ["result", "absent"] {
            let link = folder.path().join(format!("latest-{name}"));
            symlink(name, &link).unwrap();
            filled(Draft::create(&link), "new").commit().unwrap();
            assert!(link.is_symlink());
            assert_eq!(text(&folder.path().join(name)), "new");
        }
    }

    #[test]
    fn a_loop_of_links_is_refused() {
        let (folder, _) = old_file();
        let link = folder.path().join("loop");
        symlink("loop", &link).unwrap();
        let message = OutputFile::open(&link).unwrap_err().to_string();
        assert!(message.contains("loop: too many levels"), "{message}");
    }

    #[test]
    fn permissions_stay() {
        let (_folder, path) = old_file();
        fs::set_permissions(&path, fs::Permissions::from_mode(0o640)).unwrap();
        for draft in [Draft::create(&path), Draft::append(&path)] {
            filled(draft, "new").commit().unwrap();
            assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, 0o640);
        }
    }

    #[cfg(target_os = "linux")]
    #[test]
    fn the_file_behind_a_descriptor_is_added_to_and_not_replaced() {
        let (folder, path) = old_file();
        let open = fs::File::options().append(true).open(&path).unwrap();
        let descriptor = std::os::fd::AsRawFd::as_raw_fd(&open);
        let link = folder.path().join("link");
        symlink(format!("/dev/fd/{descriptor}"), &link).unwrap();
        filled(Draft::create(&link), " new").commit().unwrap();
        assert_eq!(text(&path), "old new");
    }
}
