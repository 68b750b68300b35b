//! The limits of docs/limits.md that are refusals.

use crate::support::{Team, in_project};

#[test]
fn what_is_past_a_limit_is_refused_with_the_limit() {
    let team = Team::new("");
    let picture = in_project("docs/images/off-centre.png");
    let cases = [
        ("term-act run --timeout 86401 -- true".to_owned(), "86400"),
        ("see-act open / --viewport 8193x100".to_owned(), "8192"),
        (format!("edit-image zoom {} --factor 64 -o huge.png", picture.display()), "200 megapixels"),
        (format!("crew task add shop {}", "x".repeat(100_001)), "100000"),
        ("crew project update shop --simultaneity 101".to_owned(), "100"),
    ];
    for (line, limit) in cases {
        let said = team.world.plain(2, &line);
        assert!(said.replace(',', "").contains(limit), "{said}");
    }
    assert!(team.world.with("CREW_LEASE_SECONDS", "1").plain(2, "crew run").contains("2 to 86400"));
}
