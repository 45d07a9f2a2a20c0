//! `chaperon mcp`. Only this file knows rmcp.

mod arguments;
mod page;
mod tools;

use std::process::ExitCode;

use anyhow::Context as _;
use chaperon_secrets::Scanner;
use rmcp::model::{
    CacheScope, CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig, ToolAnnotations,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use tokio::sync::Mutex;

use self::tools::{TOOLS, Tool};
use crate::app::App;

/// Serve read-only scans over MCP
///
/// Lets an agent scan sessions, vet configuration and skills, and list and count sessions. No result holds the content
/// of a message or the text of a skill.
#[derive(clap::Args)]
pub struct Args {
    /// Also let the agent search and read past sessions, masked. What it reads goes to its model provider
    #[arg(long)]
    enable_recall: bool,
}

struct Server {
    app: App,
    enable_recall: bool,
    /// A scan uses every core, so calls take turns.
    turn: Mutex<()>,
}

pub fn run(args: Args, app: &App) -> anyhow::Result<ExitCode> {
    app.policy()?;
    let server = Server { app: app.clone(), enable_recall: args.enable_recall, turn: Mutex::new(()) };
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build()?;
    let served = runtime.block_on(async {
        match server.serve(rmcp::transport::stdio()).await {
            Ok(service) => service.waiting().await.map(|_| ()).context("the MCP server failed"),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(error).context("the client did not open an MCP connection"),
        }
    });
    // Nobody waits for a scan that is still running.
    runtime.shutdown_background();
    served.map(|()| ExitCode::SUCCESS)
}

impl Server {
    fn tools(&self) -> impl Iterator<Item = &'static Tool> {
        TOOLS.iter().filter(|tool| self.enable_recall || !tool.is_recall)
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("chaperon", env!("CARGO_PKG_VERSION")))
    }

    async fn list_tools(
        &self,
        request: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        rmcp::handler::server::common::reject_cursor(request.as_ref())?;
        let tools = self.tools().map(|tool| {
            let annotations = ToolAnnotations::new().read_only(true).open_world(false);
            rmcp::model::Tool::new(tool.name, tool.description, arguments::schema(tool.parameters))
                .annotate(annotations)
        });
        // The list depends on `--enable-recall`, which may differ at the next start.
        Ok(ListToolsResult::with_all_items(tools.collect()).with_ttl_ms(0).with_cache_scope(CacheScope::Private))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let tool = self.tools().find(|tool| tool.name == request.name);
        let tool = tool.ok_or_else(|| ErrorData::invalid_params("no such tool", None))?;
        let (app, _turn) = (self.app.clone(), self.turn.lock().await);
        let work = move || tool.call(&app, request.arguments.unwrap_or_default(), &|| context.ct.is_cancelled());
        let result = match tokio::task::spawn_blocking(work).await {
            Ok(Ok(answer)) => CallToolResult::structured(answer),
            Ok(Err(error)) => {
                let text = Scanner::built_in().redact(&format!("{error:#}")).clip(1000);
                CallToolResult::error(vec![ContentBlock::text(text.to_string())])
            }
            Err(_) => return Err(ErrorData::internal_error("Chaperon failed on this call, which is a bug", None)),
        };
        Ok(result.into())
    }
}
