use crew_evidence::argument::ReadPath;
use schemars::JsonSchema;
use see_act::Viewport;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, clap::Args, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Request {
    /// A web app: its URL, or the folder of its build
    #[arg(value_name = "URL|DIR")]
    pub(crate) target: Option<String>,
    /// A file of see-act and term-act commands to run
    #[arg(long, value_name = "FILE")]
    pub(crate) journey: Vec<ReadPath>,
    /// desktop, mobile or WxH [default: desktop and mobile]
    #[arg(long)]
    pub(crate) viewport: Vec<Viewport>,
    /// A command to judge instead. In a journey it is {cmd}
    #[arg(last = true, value_name = "CMD")]
    pub(crate) command: Vec<String>,
}
