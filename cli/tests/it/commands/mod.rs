//! The commands that work on test files, run in a folder of their own against servers on loopback.

mod backtest;
pub mod desk;
mod functional;
mod history;
mod interrupts;
mod long_runs;
mod output;
mod verdicts;
mod writing;
