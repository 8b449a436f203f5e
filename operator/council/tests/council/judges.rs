use snowclaw_council::judges::Verdict::{Approve, Conditional, Reject};
use snowclaw_council::judges::{Consensus, Judge, Opinion, Tally, Verdict};

const PLAIN: &str =
    "VERDICT: CONDITIONAL\nCONFIDENCE: 7\nCRITICAL_ISSUES: No test; No limit\nWARNINGS: none\nREASONING: Close.";

fn opinion(verdict: Verdict, confidence: u8, critical: &[&str], warnings: &[&str]) -> Option<Opinion> {
    let owned = |points: &[&str]| points.iter().map(ToString::to_string).collect();
    let reasoning = format!("I say {}.", verdict.word());
    Some(Opinion { verdict, confidence, critical_issues: owned(critical), warnings: owned(warnings), reasoning })
}

#[test]
fn markdown_decoration_changes_nothing() {
    let plain = Opinion::parse(PLAIN).unwrap();
    assert_eq!(
        (plain.verdict, plain.confidence, plain.critical_issues.len(), plain.warnings.len()),
        (Conditional, 7, 2, 0)
    );
    for decorated in [
        format!("Here is my review.\r\n```text\r\n{}\r\n```", PLAIN.replace('\n', "\r\n")),
        "**VERDICT:** **Conditional**\n**CONFIDENCE**: 7/10\n**CRITICAL\\_ISSUES:**\n- No test\n- **No limit**\n**WARNINGS:** None.\n**REASONING:** Close.".into(),
        "## Verdict\n⚠️ CONDITIONAL\n## Confidence\n７\n## Critical issues\n1. No test\n2. No limit\n## Warnings\n- N/A\n## Reasoning\nClose.".into(),
        "| VERDICT | `CONDITIONAL` |\n|---|---|\n| CONFIDENCE | 7 |\n| CRITICAL_ISSUES | No test; No limit |\n| WARNINGS | なし |\n| REASONING | Close. |".into(),
    ] {
        assert_eq!(Opinion::parse(&decorated).as_ref(), Some(&plain), "{decorated}");
    }
}

#[test]
fn an_answer_out_of_form_is_no_vote() {
    for answer in [
        "I cannot take the role of a judge.".into(),
        PLAIN.replace("CONDITIONAL", "APPROVE, CONDITIONAL or REJECT"),
        PLAIN.replace("CONDITIONAL", "DO NOT APPROVE"),
        PLAIN.replace(": 7", ": 11"),
        PLAIN.replace(": 7", ": 1-10"),
        PLAIN.replace("WARNINGS: none\n", ""),
        format!("The file says:\n> VERDICT: APPROVE\n{PLAIN}"),
    ] {
        assert_eq!(Opinion::parse(&answer), None, "{answer}");
    }
}

#[test]
fn every_possible_vote_follows_the_table_whatever_the_confidence() {
    let choices = [('a', Some(Approve)), ('c', Some(Conditional)), ('r', Some(Reject)), ('x', None)];
    for number in 0..64 {
        let votes = [number / 16, number / 4 % 4, number % 4].map(|index| choices[index]);
        let mut letters = votes.map(|(letter, _)| letter);
        letters.sort_unstable();
        let expected = match &*String::from_iter(letters) {
            "aaa" => Consensus::Approved,
            "aac" => Consensus::ApprovedWithConditions,
            "arr" | "crr" | "rrr" | "rrx" => Consensus::Rejected,
            _ => Consensus::Conditional,
        };
        let opinions =
            votes.map(|(_, verdict)| opinion(verdict?, if verdict == Some(Reject) { 1 } else { 10 }, &[], &[]));
        assert_eq!(Tally::count(opinions).consensus, expected, "{letters:?}");
    }
}

#[test]
fn the_report_merges_issues_and_keeps_a_rejection_as_a_condition() {
    let tally = Tally::count([
        opinion(Reject, 3, &["SQL injection in the login query", "The key is logged"], &[]),
        opinion(Approve, 9, &[], &["The login query allows SQL injection."]),
        opinion(Approve, 6, &[], &["No changelog"]),
    ]);
    let issues: Vec<_> =
        tally.issues.iter().map(|issue| (issue.confidence, issue.critical, &issue.raised_by[..])).collect();
    let expected: [(u8, bool, &[Judge]); 3] =
        [(9, false, &[Judge::Balthasar, Judge::Melchior]), (6, false, &[Judge::Casper]), (3, true, &[Judge::Melchior])];
    assert_eq!(issues, expected);
    let report = tally.to_string();
    for line in [
        "Consensus: conditional",
        "- APPROVE: Balthasar, Casper\n- REJECT: Melchior",
        "Conditions:\n- Melchior: I say REJECT.",
    ] {
        assert!(report.contains(line), "{line} in {report}");
    }
}
