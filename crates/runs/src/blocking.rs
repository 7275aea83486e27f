use std::{panic::resume_unwind, thread};

/// Reading a test recurses as deep as the test nests, and an overflow would end the whole service.
const STACK: usize = 32 << 20;

/// For reading a test, and other work that can take seconds.
pub async fn off_the_runtime<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    let on_a_large_stack = || thread::Builder::new().stack_size(STACK).spawn(work).expect("a thread starts").join();
    let joined = tokio::task::spawn_blocking(on_a_large_stack).await;
    joined.unwrap_or_else(|error| Err(error.into_panic())).unwrap_or_else(|panic| resume_unwind(panic))
}
