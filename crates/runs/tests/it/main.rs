//! A run's life on real databases, with made-up measurements in place of a worker.

/// Makes the tests `name::sqlite` and `name::postgres` from each `async fn name(bench: Bench)`.
macro_rules! on_both {
    ($($name:ident),+ $(,)?) => {$(
        mod $name {
            #[tokio::test(flavor = "multi_thread")]
            async fn sqlite() {
                super::$name($crate::bench::Bench::sqlite().await).await;
            }

            #[tokio::test(flavor = "multi_thread")]
            async fn postgres() {
                super::$name($crate::bench::Bench::postgres().await).await;
            }
        }
    )+};
}

mod bench;
mod finishing;
mod interleavings;
mod leases;
