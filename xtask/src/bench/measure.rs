//! Runs one generator against nginx, each on its own core, and reads its cost from `/proc`.

use std::fs;
use std::path::PathBuf;
use std::process::Stdio;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use loadline_testkit::Nginx;
use rustix::thread::{CpuSet, sched_getaffinity, sched_setaffinity};
use tempfile::TempDir;

use super::case::{CONNECTIONS, Case, Setting};

/// The unit of times in `/proc`, which is the same on every Linux.
const TICK: Duration = Duration::from_millis(10);

pub struct Rig {
    loadline: PathBuf,
    seconds: u32,
    nginx: Nginx,
    generator_core: usize,
    server_core: usize,
    folder: TempDir,
}

impl Rig {
    pub fn new(loadline: PathBuf, seconds: u32) -> Result<Self> {
        let allowed = sched_getaffinity(None)?;
        let cores: Vec<_> = (0..CpuSet::MAX_CPU).filter(|&core| allowed.is_set(core)).collect();
        let [generator_core, .., server_core] = cores[..] else { bail!("the benchmark needs two cores") };
        pin(server_core)?;
        let nginx = Nginx::start(include_str!("../../bench/nginx.conf"));
        Ok(Self { loadline, seconds, nginx, generator_core, server_core, folder: TempDir::new()? })
    }

    /// In microseconds: user and system time of the whole process, start-up included.
    pub fn cpu_per_request(&self, case: Case) -> Result<f64> {
        let before = cpu_of_children()?;
        let requests = self.run(case, |_| ())?;
        Ok((cpu_of_children()? - before).as_secs_f64() * 1e6 / requests as f64)
    }

    pub fn peak_mebibytes(&self, requests: u64) -> Result<f64> {
        let mut peak = None;
        let sent = self.run(Case::LoadlineCounted { requests }, |pid| {
            while let Some(kibibytes) = peak_kibibytes(pid) {
                peak = Some(kibibytes / 1024.0);
                std::thread::sleep(Duration::from_millis(2));
            }
        })?;
        ensure!(sent == requests, "Loadline sent {sent} of {requests} requests");
        peak.context("the run ended before its memory could be read")
    }

    /// Gives the number of requests that nginx received. `watch` gets the generator's process id.
    fn run(&self, case: Case, watch: impl FnOnce(u32) + Send) -> Result<u64> {
        let url = self.nginx.url();
        let setting =
            Setting { loadline: &self.loadline, folder: self.folder.path(), url: &url, seconds: self.seconds };
        let mut command = case.command(&setting)?;
        let before = self.nginx.requests();
        // A child inherits the core, so it sizes its thread pools for one.
        pin(self.generator_core)?;
        let child = command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        pin(self.server_core)?;
        let pid = child.id();
        let output = std::thread::scope(|scope| {
            scope.spawn(|| watch(pid));
            child.wait_with_output()
        })?;
        let (claimed, received) = (case.requests(&output)?, self.nginx.requests() - before);
        // wrk abandons the requests that are in flight at the end.
        let slack = if case == Case::WrkGet { CONNECTIONS } else { 0 };
        ensure!(
            received > 0 && received.abs_diff(claimed) <= slack,
            "the generator counted {claimed} requests and nginx {received}"
        );
        Ok(received)
    }
}

fn pin(core: usize) -> Result<()> {
    let mut cores = CpuSet::new();
    cores.set(core);
    Ok(sched_setaffinity(None, &cores)?)
}

/// Of those that have ended, so nginx is not among them.
fn cpu_of_children() -> Result<Duration> {
    let stat = fs::read_to_string("/proc/self/stat")?;
    let after_name = stat.rsplit(')').next().unwrap_or_default();
    let user_and_system = after_name.split_whitespace().skip(13).take(2);
    Ok(TICK * user_and_system.map(str::parse::<u32>).sum::<Result<u32, _>>()?)
}

fn peak_kibibytes(pid: u32) -> Option<f64> {
    let status = fs::read_to_string(format!("/proc/{pid}/status")).ok()?;
    status.split("VmHWM:").nth(1)?.split_whitespace().next()?.parse().ok()
}
