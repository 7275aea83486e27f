//! One module for each kind of object.

mod alerts;
mod baselines;
mod channels;
mod criteria;
mod default_criteria;
mod keys;
mod orgs;
mod reports;
mod runs;
mod schedules;
mod test_versions;
mod trends;

use utoipa_actix_web::service_config::ServiceConfig;

pub fn all(config: &mut ServiceConfig) {
    orgs::routes(config);
    keys::routes(config);
    schedules::routes(config);
    channels::routes(config);
    default_criteria::routes(config);
    test_versions::routes(config);
    criteria::routes(config);
    runs::routes(config);
    reports::routes(config);
    baselines::routes(config);
    trends::routes(config);
    alerts::routes(config);
}
