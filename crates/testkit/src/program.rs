//! Finds the programs that tests and benchmarks run, and installs missing ones.

use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};

#[derive(Clone, Copy, Debug)]
pub struct Program {
    name: &'static str,
    package: Package,
}

#[derive(Clone, Copy, Debug)]
enum Package {
    Debian(&'static str),
    CondaForge(&'static str),
}

impl Program {
    pub const POSTGRES: Self = Self { name: "postgres", package: Package::Debian("postgresql") };
    pub const REDIS: Self = Self { name: "redis-server", package: Package::Debian("redis-server") };
    pub const NGINX: Self = Self { name: "nginx", package: Package::Debian("nginx") };
    pub const AIOSMTPD: Self = Self { name: "aiosmtpd", package: Package::Debian("python3-aiosmtpd") };
    pub const WRK: Self = Self { name: "wrk", package: Package::Debian("wrk") };
    pub const K6: Self = Self { name: "k6", package: Package::CondaForge("k6") };

    /// Looks on `PATH`, then where Debian and [`Self::install_if_missing`] put servers.
    pub fn find(self) -> Result<PathBuf> {
        let path = env::var_os("PATH").unwrap_or_default();
        let postgres_versions = fs::read_dir("/usr/lib/postgresql").into_iter().flatten().flatten();
        env::split_paths(&path)
            .chain([PathBuf::from("/usr/sbin"), self.conda_prefix().join("bin")])
            .chain(postgres_versions.map(|version| version.path().join("bin")))
            .map(|folder| folder.join(self.name))
            .find(|file| file.is_file())
            .with_context(|| self.advice())
    }

    pub fn install_if_missing(self) -> Result<PathBuf> {
        if self.find().is_err() {
            self.install().with_context(|| self.advice())?;
        }
        self.find()
    }

    pub(crate) fn command(self) -> Command {
        Command::new(self.find().unwrap_or_else(|error| panic!("{error} (`cargo xtask test` does that if it can)")))
    }

    fn install(self) -> Result<()> {
        match self.package {
            Package::Debian(package) => crate::apt::install(package),
            Package::CondaForge(package) => {
                eprintln!("Installing {package} from conda-forge in {}", self.conda_prefix().display());
                run(Command::new("micromamba")
                    .args([
                        "create",
                        "--quiet",
                        "--yes",
                        "--override-channels",
                        "--channel",
                        "conda-forge",
                        package,
                        "--prefix",
                    ])
                    .arg(self.conda_prefix()))
            }
        }
    }

    fn conda_prefix(self) -> PathBuf {
        env::home_dir().unwrap_or_else(env::temp_dir).join(".cache/loadline/tools").join(self.name)
    }

    fn advice(self) -> String {
        match self.package {
            Package::Debian(package) => format!("{} is missing: install the Debian package {package}", self.name),
            Package::CondaForge(package) => {
                format!("{} is missing: put the conda-forge package {package} on PATH, or micromamba", self.name)
            }
        }
    }
}

pub(crate) fn run(command: &mut Command) -> Result<()> {
    let program = command.get_program().display().to_string();
    let status = command.status().with_context(|| format!("cannot run {program}"))?;
    ensure!(status.success(), "{program} failed with {status}");
    Ok(())
}
