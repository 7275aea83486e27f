//! What a request costs Loadline, k6 and wrk: the generator on one core, nginx on another.

mod case;
mod measure;

use std::path::PathBuf;
use std::process::Stdio;

use anyhow::{Context, Result, ensure};
use loadline_testkit::Program;
use serde::Deserialize;

use case::{CONNECTIONS, Case};
use measure::Rig;

const TIMED: [Case; 7] = [
    Case::WrkGet,
    Case::K6Get,
    Case::LoadlineGet,
    Case::K6Flow,
    Case::LoadlineFlow,
    Case::LoadlineCompactFlow,
    Case::LoadlineSuiteFlow,
];

#[derive(clap::Args)]
pub struct Args {
    /// The Loadline binary to measure, instead of a fresh release build
    #[arg(long)]
    binary: Option<PathBuf>,
    /// Runs of each case, of which the median counts
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u32).range(1..))]
    runs: u32,
    /// The length of one run
    #[arg(long, default_value_t = 4, value_parser = clap::value_parser!(u32).range(1..))]
    seconds: u32,
    /// Peak memory is measured after this many requests and after ten times as many; 0 leaves it out
    #[arg(long, default_value_t = 1_000_000)]
    memory_requests: u64,
}

pub fn run(args: &Args) -> Result<()> {
    crate::install(&[Program::NGINX, Program::WRK, Program::K6])?;
    let binary = match &args.binary {
        Some(binary) => binary.canonicalize().with_context(|| format!("cannot find {}", binary.display()))?,
        None => release_build()?,
    };
    let rig = Rig::new(binary, args.seconds)?;
    report_cpu(&rig, args)?;
    if args.memory_requests > 0 {
        report_memory(&rig, args.memory_requests)?;
    }
    Ok(())
}

fn release_build() -> Result<PathBuf> {
    #[derive(Deserialize)]
    struct Artifact {
        executable: PathBuf,
    }
    let build = ["build", "--release", "--package", "loadline", "--message-format", "json-render-diagnostics"];
    let output = crate::cargo().args(build).stderr(Stdio::inherit()).output().context("cannot run cargo")?;
    ensure!(output.status.success(), "the release build failed");
    let artifact = output.stdout.rsplit(|&byte| byte == b'\n').find_map(|line| serde_json::from_slice(line).ok());
    artifact.map(|Artifact { executable }| executable).context("cargo built no binary")
}

fn report_cpu(rig: &Rig, args: &Args) -> Result<()> {
    let mut costs = TIMED.map(|case| (case, Vec::new()));
    // The cases take turns, so that a noisy minute falls on all of them.
    for run in 1..=args.runs {
        for (case, costs) in &mut costs {
            let cost = rig.cpu_per_request(*case).with_context(|| case.title())?;
            eprintln!("run {run}/{}: {}: {cost:.1} µs", args.runs, case.title());
            costs.push(cost);
        }
    }
    costs.iter_mut().for_each(|(_, costs)| costs.sort_by(f64::total_cmp));
    let cost_of = |wanted| costs.iter().find(|(case, _)| *case == wanted).map_or(f64::NAN, |(_, costs)| median(costs));

    println!("\nCPU per request; {CONNECTIONS} connections; median of {} runs of {} s.", args.runs, args.seconds);
    println!("Every run's request count agreed with nginx's, and no request or check failed.\n");
    println!("| Case | µs | Range | Against k6 | Against wrk's GET |\n|---|--:|--:|--:|--:|");
    for (case, sorted) in &costs {
        let cost = median(sorted);
        let (to_k6, to_wrk) = (cost_of(case.k6_peer()) / cost, cost / cost_of(Case::WrkGet));
        let (least, most) = (sorted[0], sorted[sorted.len() - 1]);
        println!("| {} | {cost:.1} | {least:.1} to {most:.1} | 1/{to_k6:.1} | {to_wrk:.2}x |", case.title());
    }
    Ok(())
}

fn median(sorted: &[f64]) -> f64 {
    f64::midpoint(sorted[(sorted.len() - 1) / 2], sorted[sorted.len() / 2])
}

fn report_memory(rig: &Rig, requests: u64) -> Result<()> {
    let (short, long) = (rig.peak_mebibytes(requests)?, rig.peak_mebibytes(requests * 10)?);
    println!("\n| Loadline, requests | Peak memory |\n|--:|--:|\n| {requests} | {short:.1} MiB |");
    println!("| {} | {long:.1} MiB ({:+.1}%) |", requests * 10, (long / short - 1.0) * 100.0);
    Ok(())
}
