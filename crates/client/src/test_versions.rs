use crate::{Client, Result};
use loadline_plan::{Bundle, Diagnostic, Files};
use reqwest::Method;
use serde::Deserialize;

#[derive(Debug, Deserialize)]
pub struct SavedTest {
    pub name: String,
    pub version: u64,
    pub warnings: Vec<Diagnostic>,
}

impl Client {
    /// Makes a new version if the files have changed. A runner's key may "save" files that have not.
    pub async fn save_test(&self, name: &str, bundle: &Bundle) -> Result<SavedTest> {
        let refusal = match self.send(self.request(Method::PUT, &["tests", name]).json(&Files::from(bundle))).await {
            Err(error) if error.status() == Some(403) => error,
            saved => return saved,
        };
        #[derive(Deserialize)]
        struct Stored {
            version: u64,
            bundle: String,
        }
        match self.send::<Stored>(self.request(Method::GET, &["tests", name])).await {
            Ok(stored) if stored.bundle == bundle.hash() => {
                Ok(SavedTest { name: name.to_owned(), version: stored.version, warnings: Vec::new() })
            }
            _ => Err(refusal),
        }
    }
}
