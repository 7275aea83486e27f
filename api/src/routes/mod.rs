//! One module for each kind of object.

mod channels;
mod default_criteria;
mod keys;
mod orgs;
mod test_versions;

use utoipa_actix_web::service_config::ServiceConfig;

pub fn all(config: &mut ServiceConfig) {
    orgs::routes(config);
    keys::routes(config);
    channels::routes(config);
    default_criteria::routes(config);
    test_versions::routes(config);
}
