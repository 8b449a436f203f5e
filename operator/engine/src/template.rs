//! A GGUF's own chat template, rendered as Hugging Face's `transformers` and llama.cpp render it.

use std::io;

use minijinja::syntax::SyntaxConfig;
use minijinja::value::{Kwargs, Serde};
use minijinja::{Environment, Error, ErrorKind};
use serde::Serialize;
use serde_json::ser::{Formatter, PrettyFormatter, Serializer};
use serde_json::{Value, json};

use crate::EngineError;
use crate::prompt::inert;

/// For a base model, which has no template.
const PLAIN: &str = "{% for message in messages %}{{ message.role | capitalize }}:\n{{ message.content }}\n\n\
                     {% endfor %}Assistant:\n\n";

/// Instructions that a template may run for one prompt. Real ones need under a hundredth of this.
const FUEL: u64 = 20_000_000;

pub(crate) struct Template {
    environment: Environment<'static>,
    bos_and_eos: [String; 2],
    takes_system: bool,
}

/// A chat message that holds only `text`.
pub(crate) fn message(role: &str, text: &str) -> Value {
    json!({ "role": role, "content": inert(text) })
}

impl Template {
    pub(crate) fn new(source: Option<String>, bos_and_eos: [String; 2]) -> Result<Self, EngineError> {
        let mut environment = Environment::new();
        environment.set_syntax(SyntaxConfig::builder().trim_blocks(true).lstrip_blocks(true).build().map_err(failed)?);
        environment.set_fuel(Some(FUEL));
        environment.set_unknown_method_callback(minijinja_contrib::pycompat::unknown_method_callback);
        environment.add_filter("tojson", to_json);
        environment.add_function("raise_exception", |reason: String| -> Result<(), Error> {
            Err(Error::new(ErrorKind::InvalidOperation, reason))
        });
        environment.add_function("strftime_now", |format: String| {
            jiff::fmt::strtime::format(format, &jiff::ZonedDateTime::now()).unwrap_or_default()
        });
        // `generation` blocks only mark what to train on.
        let source = source.unwrap_or_else(|| PLAIN.to_owned());
        let source = source.replace(" generation %}", " with %}").replace(" generation -%}", " with -%}");
        let source = source.replace(" endgeneration ", " endwith ");
        environment.add_template_owned("chat", source).map_err(failed)?;

        let mut template = Self { environment, bos_and_eos, takes_system: true };
        let probe = template.render("Standing orders", vec![message("user", "Hello")], &[]);
        template.takes_system = probe.is_ok_and(|prompt| prompt.contains("Standing orders"));
        Ok(template)
    }

    /// The prompt for the reply to `messages`, the first of which is the user's. All text in them must be [`inert`].
    pub(crate) fn render(
        &self,
        system: &str,
        mut messages: Vec<Value>,
        tools: &[Value],
    ) -> Result<String, EngineError> {
        match messages.first_mut().map(|first| &mut first["content"]) {
            _ if system.is_empty() => {}
            Some(Value::String(first)) if !self.takes_system => *first = format!("{}\n{first}", inert(system)),
            _ => messages.insert(0, message("system", system)),
        }
        let [bos, eos] = &self.bos_and_eos;
        let mut context = json!({
            "messages": messages,
            "bos_token": bos,
            "eos_token": eos,
            "add_generation_prompt": true,
            "enable_thinking": false,
        });
        if !tools.is_empty() {
            context["tools"] = tools.into();
        }
        let prompt =
            self.environment.get_template("chat").and_then(|chat| chat.render(Serde(&context))).map_err(failed)?;
        // Some templates open a thought whatever they are told, and no model may write the marker that would close it.
        Ok(if prompt.ends_with("<think>\n") { prompt + "\n</think>\n\n" } else { prompt })
    }
}

fn failed(error: Error) -> EngineError {
    EngineError::Template(error.to_string())
}

/// Python's `json.dumps`, which models were trained on. minijinja's own filter escapes for HTML.
fn to_json(value: &minijinja::Value, options: Kwargs) -> Result<String, Error> {
    let mut json = Vec::new();
    match options.get::<Option<usize>>("indent")? {
        Some(indent) => {
            let indent = vec![b' '; indent.min(16)];
            value.serialize(&mut Serializer::with_formatter(&mut json, PrettyFormatter::with_indent(&indent)))
        }
        None => value.serialize(&mut Serializer::with_formatter(&mut json, Spaced)),
    }
    .map_err(|error| Error::new(ErrorKind::InvalidOperation, error.to_string()))?;
    Ok(String::from_utf8_lossy(&json).into_owned())
}

struct Spaced;

impl Formatter for Spaced {
    fn begin_array_value<W: ?Sized + io::Write>(&mut self, writer: &mut W, first: bool) -> io::Result<()> {
        writer.write_all(if first { b"" } else { b", " })
    }

    fn begin_object_key<W: ?Sized + io::Write>(&mut self, writer: &mut W, first: bool) -> io::Result<()> {
        self.begin_array_value(writer, first)
    }

    fn begin_object_value<W: ?Sized + io::Write>(&mut self, writer: &mut W) -> io::Result<()> {
        writer.write_all(b": ")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn render(source: &str) -> Result<String, EngineError> {
        let template = Template::new(Some(source.to_owned()), ["<s>", "</s>"].map(String::from))?;
        template.render("Be brief.", vec![message("user", "It's 暑い & wet")], &[])
    }

    #[test]
    fn json_is_written_as_python_writes_it() {
        assert_eq!(render("{{ messages[0] | tojson }}").unwrap(), r#"{"role": "system", "content": "Be brief."}"#);
        assert!(render("{{ messages | tojson(ensure_ascii=False) }}").unwrap().ends_with(r#""It's 暑い & wet"}]"#));
    }

    #[test]
    fn a_template_that_refuses_a_system_message_gets_it_from_the_user() {
        let source =
            "{% if messages[0].role == 'system' %}{{ raise_exception('no') }}{% endif %}{{ messages[0].content }}";
        assert_eq!(render(source).unwrap(), "Be brief.\nIt's 暑い & wet");
    }

    #[test]
    fn a_template_that_is_not_jinja_is_an_error() {
        assert!(matches!(render("{% for %}"), Err(EngineError::Template(_))));
    }
}
