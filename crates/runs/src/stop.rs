use crate::{Error, Result, Runs, finish};
use loadline_queue::Event;
use loadline_store::{RunId, Tenant};
use loadline_verdict::{Ending, Round, Run, RunStatus};

impl Runs {
    /// A run that has sent nothing is finished at once. One that is sending is stopped by its worker.
    pub async fn stop(&self, tenant: &Tenant, id: RunId) -> Result<Run> {
        let mut writer = tenant.write().await?;
        let state = writer.run_state(id).await?.ok_or(Error::NotFound("run"))?;
        let header = &state.summary.0.header;
        if header.status == RunStatus::Finished {
            drop(writer);
        } else if header.started_at.is_none() {
            writer.set_lease(id, None).await?;
            finish::conclude(&mut writer, state, &[Round { ending: Ending::Stopped, ..Round::default() }]).await?;
            self.commit_finish(writer, id).await?;
        } else {
            writer.ask_to_stop(id).await?;
            writer.commit().await?;
            self.queue.publish(Event::Stop { run: id.to_string() }).await;
        }
        tenant.read().await?.run(id).await?.ok_or(Error::NotFound("run"))
    }
}
