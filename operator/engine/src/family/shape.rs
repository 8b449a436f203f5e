//! The arguments that each tool takes, and where each must come from.

use serde_json::{Map, Value, json};

use crate::grammar::Domain;
use crate::{Call, Tool};

/// One set of arguments to a tool. A tool with optional arguments has several shapes.
#[derive(Clone, Debug)]
pub(super) struct Shape {
    pub(super) tool: Tool,
    pub(super) arguments: Vec<Argument>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Argument {
    pub(super) name: &'static str,
    pub(super) domain: Domain,
    /// The length of the list, if it is one.
    pub(super) items: Option<usize>,
}

impl Shape {
    /// For a model that can compose text. A new file may have any name, since no list could hold it.
    pub(super) fn of(tool: Tool) -> Vec<Self> {
        use Domain::{Anything, File, Folder, Handle, Line, Member, Patch, Place, Readable, Seen, Sql, Text};
        let shapes = match tool {
            Tool::List => vec![vec![one("path", Folder)]],
            Tool::Read => vec![vec![one("path", Readable)]],
            Tool::Search => vec![vec![one("pattern", Line)], vec![one("pattern", Line), one("path", Place)]],
            Tool::Run => vec![vec![one("command", Text)]],
            Tool::Write => {
                vec![vec![one("path", Line), one("content", Anything)], vec![one("path", Line), one("from", Handle)]]
            }
            Tool::Edit => vec![vec![one("path", File), one("old", Seen), one("new", Anything)]],
            Tool::Apply => vec![vec![one("from", Patch)]],
            Tool::Analyst => {
                attachments(6).map(|attach| [one("question", Text)].into_iter().chain(attach).collect()).collect()
            }
            Tool::Stage => vec![vec![one("content", Text)], vec![one("from", Sql)]],
            Tool::Answer => vec![vec![one("text", Text)]],
            Tool::Delegate => vec![vec![one("member", Member)]],
            Tool::Hire | Tool::Report => vec![Vec::new()],
        };
        shapes.into_iter().map(|arguments| Self { tool, arguments }).collect()
    }

    /// For the starter, which copies what it can. Its question for the analyst is always the request itself.
    pub(super) fn of_starter(tool: Tool) -> Vec<Self> {
        use Domain::{File, Handle, Place, Said, Sql, Target};
        let shapes = match tool {
            Tool::Search => vec![vec![one("pattern", Said)], vec![one("pattern", Said), one("path", Place)]],
            Tool::Write => vec![
                vec![one("path", Target)],
                vec![one("path", Target), one("content", Said)],
                vec![one("path", Target), one("from", Handle)],
            ],
            Tool::Edit => {
                vec![
                    vec![one("path", File), one("old", Said)],
                    vec![one("path", File), one("old", Said), one("new", Said)],
                ]
            }
            Tool::Analyst => attachments(4).map(Vec::from_iter).collect(),
            Tool::Stage => vec![vec![one("from", Sql)]],
            _ => return Self::of(tool),
        };
        shapes.into_iter().map(|arguments| Self { tool, arguments }).collect()
    }

    /// The call whose arguments are `values`, in this shape's order.
    pub(super) fn call(&self, mut values: impl Iterator<Item = String>) -> Option<Call> {
        let mut arguments = Map::new();
        for Argument { name, items, .. } in &self.arguments {
            let value = match items {
                Some(items) => Value::from_iter(values.by_ref().take(*items)),
                None => values.next()?.into(),
            };
            arguments.insert((*name).to_owned(), value);
        }
        serde_json::from_value(json!({ "tool": self.tool, "arguments": arguments })).ok()
    }
}

fn one(name: &'static str, domain: Domain) -> Argument {
    Argument { name, domain, items: None }
}

/// No list of attachments, and then a list of each length up to `most`.
fn attachments(most: usize) -> impl Iterator<Item = Option<Argument>> {
    (0..=most).map(|items| (items > 0).then_some(Argument { items: Some(items), ..one("attach", Domain::Readable) }))
}
