//! The flags that raise how large a test may be.

use clap::value_parser;
use loadline_plan::Limits;

fn mebibytes(bytes: usize) -> u16 {
    u16::try_from(bytes >> 20).expect("a default limit is under 64 GiB")
}

#[derive(Clone, Copy, Debug, clap::Args)]
#[command(next_help_heading = "Limits")]
pub struct LimitArgs {
    /// The largest test file
    #[arg(long, env = "LOADLINE_MAX_TEST_FILE_MIB", value_name = "MIB", value_parser = value_parser!(u16).range(1..))]
    #[arg(default_value_t = mebibytes(Limits::default().test_file_bytes))]
    max_test_file_mib: u16,
    /// The largest data file
    #[arg(long, env = "LOADLINE_MAX_DATA_FILE_MIB", value_name = "MIB", value_parser = value_parser!(u16).range(1..))]
    #[arg(default_value_t = mebibytes(Limits::default().data_file_bytes))]
    max_data_file_mib: u16,
    /// The most steps in a test
    #[arg(long, env = "LOADLINE_MAX_STEPS", value_name = "N", default_value_t = Limits::default().steps)]
    max_steps: usize,
    /// How deep a test file may nest, up to 128
    #[arg(long, env = "LOADLINE_MAX_NESTING", value_name = "N", default_value_t = Limits::default().nesting as u8)]
    #[arg(value_parser = value_parser!(u8).range(1..=128))]
    max_nesting: u8,
}

impl From<LimitArgs> for Limits {
    fn from(args: LimitArgs) -> Self {
        Self {
            test_file_bytes: usize::from(args.max_test_file_mib) << 20,
            data_file_bytes: usize::from(args.max_data_file_mib) << 20,
            steps: args.max_steps,
            nesting: args.max_nesting.into(),
        }
    }
}
