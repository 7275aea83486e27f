//! Installs a Debian package without starting the service that comes with it.

use std::fs::Permissions;
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;
use std::sync::Once;

use anyhow::{Context, Result, ensure};
use tempfile::TempPath;

use crate::program::run;

/// Set for apt, which hands it down to the packages' scripts.
const INSTALLING: &str = "LOADLINE_INSTALLING";

pub(crate) fn install(package: &str) -> Result<()> {
    static UPDATE: Once = Once::new();
    ensure!(rustix::process::geteuid().is_root(), "only root can install it");
    eprintln!("Installing {package} with apt");
    // One broken source fails the update, and the others may still have the package.
    UPDATE.call_once(|| run(apt().arg("update")).unwrap_or_else(|error| eprintln!("warning: {error:#}")));
    let _policy = forbid_services(Path::new("/usr/sbin")).context("cannot write /usr/sbin/policy-rc.d")?;
    run(apt().args(["install", "--yes", "--no-install-recommends", package]))
}

fn apt() -> Command {
    let mut apt = Command::new("apt-get");
    // A machine that has just booted is often still updating itself.
    apt.args(["-qq", "-o", "DPkg::Lock::Timeout=300"]);
    apt.env("DEBIAN_FRONTEND", "noninteractive").env(INSTALLING, "1");
    apt
}

/// Debian asks `policy-rc.d` before it starts a service. The machine's own is left alone, and this one
/// speaks only to our apt, so it does no harm if an interruption leaves it behind.
fn forbid_services(folder: &Path) -> io::Result<Option<TempPath>> {
    let mut builder = tempfile::Builder::new();
    match builder.prefix("policy-rc.d").rand_bytes(0).permissions(Permissions::from_mode(0o755)).tempfile_in(folder) {
        Ok(mut file) => {
            writeln!(file, "#!/bin/sh\n[ -z \"${INSTALLING}\" ] || exit 101")?;
            Ok(Some(file.into_temp_path()))
        }
        Err(error) if error.kind() == ErrorKind::AlreadyExists => Ok(None),
        Err(error) => Err(error),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn services_are_forbidden_only_to_our_apt_and_only_meanwhile() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("policy-rc.d");
        let policy = forbid_services(folder.path()).unwrap();
        let answer = |installing| Command::new(&file).env(INSTALLING, installing).status().unwrap().code();
        assert_eq!([answer("1"), answer("")], [Some(101), Some(0)]);
        drop(policy);
        assert!(!file.exists());

        std::fs::write(&file, "the machine's own").unwrap();
        drop(forbid_services(folder.path()).unwrap());
        assert_eq!(std::fs::read_to_string(&file).unwrap(), "the machine's own");
    }
}
