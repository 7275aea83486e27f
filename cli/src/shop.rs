//! `loadline shop`: the sample shop, for trying the examples.

use std::net::SocketAddr;

use anyhow::{Context, Result};
use loadline_shop::Shop;

#[derive(clap::Args)]
pub struct Args {
    /// The address to listen on
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:8081")]
    listen: SocketAddr,
}

pub async fn run(args: Args) -> Result<()> {
    let shop = Shop::listen(args.listen).with_context(|| format!("cannot listen on {}", args.listen))?;
    let url = shop.url();
    eprintln!(
        r#"The sample shop is at {url}. Ctrl-C stops it.

  POST /api/login       GET /api/products[/ID]    POST /api/orders    GET, POST /users[/ID]
  POST /api/jobs        GET /api/jobs/ID          /echo               /status/CODE
  POST /hooks/NAME      GET /hooks

  Slow a route down:    curl -X PUT {url}/_shop/products -d '{{"delayMs": 80, "jitterMs": 10}}'
  Make all fail:        curl -X PUT {url}/_shop -d '{{"failWith": 503}}'
  Mend all:             curl -X PUT {url}/_shop -d '{{}}'
  Count requests:       curl {url}/_shop"#
    );
    Ok(tokio::signal::ctrl_c().await?)
}
