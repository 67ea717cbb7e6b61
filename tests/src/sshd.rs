//! A real `sshd` on loopback, which admits one key and changes nothing outside its folder.

use std::fs;
use std::net::{TcpListener, TcpStream};
use std::os::unix::fs::MetadataExt;
use std::path::PathBuf;
use std::process::{Child, Stdio};
use std::time::Duration;

use anyhow::{Result, bail};
use tempfile::TempDir;

use crate::packages::conda_forge;
use crate::{Invocation, cache, workspace};

/// The server ends with this.
#[derive(Debug)]
pub struct Sshd {
    /// The user's home.
    pub home: TempDir,
    /// The command that logs in.
    pub prefix: String,
    server: Child,
}

impl Sshd {
    /// Installs OpenSSH from conda-forge under the target folder, unless it is there.
    pub fn start() -> Result<Self> {
        let (tools, home) = (install()?, tempfile::tempdir()?);
        let (folder, bin) = (home.path().display(), tools.join("bin"));
        let keygen = Invocation::new(bin.join("ssh-keygen"))
            .args(["-q", "-t", "ed25519", "-N", "", "-f", "key"]);
        keygen.current_dir(&home).try_success()?;
        // As root it would need a user and a folder of the system's, so root poses as another user.
        let owner = home.path().metadata()?;
        let (user, group, wrapper): (_, _, &[_]) = match owner.uid() {
            0 => (
                1000,
                1000,
                &["unshare", "--map-user=1000", "--map-group=1000"],
            ),
            user => (user, owner.gid(), &[]),
        };
        fs::write(
            home.path().join("passwd"),
            format!("board:x:{user}:{group}::{folder}:/bin/sh\n"),
        )?;
        fs::write(home.path().join("group"), format!("board:x:{group}:\n"))?;
        let port = TcpListener::bind("127.0.0.1:0")?.local_addr()?.port();
        let settings = format!(
            "ListenAddress 127.0.0.1:{port}\nHostKey {folder}/key\nAuthorizedKeysFile {folder}/key.pub\n\
             PasswordAuthentication no\nKbdInteractiveAuthentication no\nStrictModes no\nPidFile none\n"
        );
        fs::write(home.path().join("settings"), settings)?;
        let public = fs::read_to_string(home.path().join("key.pub"))?;
        fs::write(
            home.path().join("hosts"),
            format!("[127.0.0.1]:{port} {public}"),
        )?;
        let server = Invocation::new("env")
            .args(wrapper)
            .arg("env")
            .path_arg("LD_PRELOAD=", tools.join("lib/libnss_wrapper.so"))
            .args([
                format!("NSS_WRAPPER_PASSWD={folder}/passwd"),
                format!("NSS_WRAPPER_GROUP={folder}/group"),
            ])
            .arg(bin.join("sshd"))
            .args([
                "-D",
                "-f",
                &format!("{folder}/settings"),
                "-E",
                &format!("{folder}/log"),
            ])
            .into_command()
            .stdout(Stdio::null())
            .spawn()?;
        let prefix = format!(
            "{}/ssh -F none -p {port} -i {folder}/key -o IdentityAgent=none -o BatchMode=yes -o UserKnownHostsFile={folder}/hosts board@127.0.0.1",
            bin.display()
        );
        let sshd = Self {
            home,
            prefix,
            server,
        };
        for _ in 0..600 {
            if TcpStream::connect(("127.0.0.1", port)).is_ok() {
                return Ok(sshd);
            }
            std::thread::sleep(Duration::from_millis(50));
        }
        bail!(
            "sshd did not start: {:?}",
            fs::read_to_string(sshd.home.path().join("log"))
        )
    }
}

impl Drop for Sshd {
    fn drop(&mut self) {
        let _ = self.server.kill().and_then(|()| self.server.wait());
    }
}

fn install() -> Result<PathBuf> {
    let state = workspace::target_dir().join("openssh");
    let _lock = cache::lock(&state.with_extension("lock"))?;
    let (prefix, marker) = (state.join("tools"), state.join("finished"));
    if !marker.exists() {
        let _ = fs::remove_dir_all(&prefix);
        conda_forge(&state, &prefix)
            .args(["openssh=10", "nss_wrapper"])
            .try_success()?;
        fs::write(marker, "")?;
    }
    Ok(prefix)
}
