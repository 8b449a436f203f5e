//! The claim that the compiler holds.

/// The courier takes no string as a question, nor masked text that was not cleared, nor text made at run time as its
/// instructions.
///
/// ```compile_fail,E0308
/// fn query<'a>(question: &'a String, system: &'static str) -> snowclaw_courier::Query<'a> {
///     snowclaw_courier::Query { system, history: &[], question, conversation: "" }
/// }
/// ```
/// ```compile_fail,E0308
/// fn query<'a>(question: &'a snowclaw_pseudonymizer::Masked, system: &'static str) -> snowclaw_courier::Query<'a> {
///     snowclaw_courier::Query { system, history: &[], question, conversation: "" }
/// }
/// ```
/// ```compile_fail
/// fn query<'a>(question: &'a snowclaw_pseudonymizer::Cleared, system: &'a str) -> snowclaw_courier::Query<'a> {
///     snowclaw_courier::Query { system, history: &[], question, conversation: "" }
/// }
/// ```
///
/// The control: the same lines compile with the right types, so it is the types that are refused.
///
/// ```
/// fn query<'a>(question: &'a snowclaw_pseudonymizer::Cleared, system: &'static str) -> snowclaw_courier::Query<'a> {
///     snowclaw_courier::Query { system, history: &[], question, conversation: "" }
/// }
/// ```
struct UnclearedQuery();
