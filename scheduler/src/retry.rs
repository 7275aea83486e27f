//! When a failed delivery is tried again.

use std::time::Duration;

const FIRST_PAUSE: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_secs(3600);
const PATIENCE: Duration = Duration::from_secs(24 * 3600);

/// The pause after so many failed attempts, the first of them `age` ago. `None` gives up.
pub(crate) fn pause(failures: usize, age: Duration) -> Option<Duration> {
    let doublings = failures.saturating_sub(1).min(16) as u32;
    (age < PATIENCE).then(|| (FIRST_PAUSE * 2u32.pow(doublings)).min(LONGEST_PAUSE))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pauses_double_up_to_an_hour_and_end_after_a_day() {
        let mut pauses = Vec::new();
        while let Some(pause) = pause(pauses.len() + 1, Duration::from_secs(pauses.iter().sum())) {
            pauses.push(pause.as_secs());
        }
        assert_eq!(pauses[..14], [1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 3600, 3600]);
        assert_eq!((pauses.len(), pauses.iter().sum::<u64>() / 3600), (35, 24));
    }
}
