//! An expectation is met by what a person reads.

use super::Visit;

#[test]
fn words_under_something_opaque_are_not_there() {
    let visit = Visit::to("");
    let long = "<div style=height:3000px></div>";
    for (page, is_read) in [
        ("<p>Paid</p><div style='position:fixed;inset:0;background:#fff'>Oh</div>".to_owned(), false),
        ("<p>Paid</p><div style='position:fixed;inset:0;background:#fff;pointer-events:none'>Oh</div>".to_owned(), false),
        ("<div style=display:grid><p style=grid-area:1/1>Paid</p><p style='grid-area:1/1;background:red;z-index:1'>Oh</div>".to_owned(), false),
        (format!("{long}<p>Paid</p><div style='position:fixed;inset:0;background:#fff'>Oh</div>"), false),
        ("<p>Paid</p><dialog id=d>Oh</dialog><style>::backdrop{background:#000}</style><script>d.showModal()</script>".to_owned(), false),
        ("<p>Oh</p><p style='backface-visibility:hidden;rotate:y 180deg'>Paid</p>".to_owned(), false),
        ("<p>Paid</p><div style='position:fixed;inset:0;background:#0006'>Oh</div>".to_owned(), true),
        (format!("{long}<p>Paid</p><div style='position:fixed;inset:auto 0 0;height:99px;background:red'>Oh</div>"), true),
        (format!("<div style=height:760px></div><p>Paid</p>{long}<div style='position:fixed;inset:auto 0 0;height:99px;background:red'>Oh</div>"), true),
        ("<div style='position:absolute;inset:0;background:red'></div><p style=position:relative>Paid</p>".to_owned(), true),
        ("<div style='transform:rotateY(180deg);transform-style:preserve-3d'><p style='backface-visibility:hidden;transform:rotateY(180deg)'>Paid</div>".to_owned(), true),
    ] {
        visit.show(&page);
        let (holds, misses) = if is_read { ("", "--gone") } else { ("--gone", "") };
        visit.ok(&format!("wait Paid {holds}"));
        visit.refused(&format!("wait Paid {misses}"));
    }
}

#[test]
fn marks_that_draw_nothing_and_curly_quotes_do_not_matter() {
    let visit = Visit::to(
        "<p>Not sent to &#x2068;Mira&#x2069;</p><button data-tell=hit>That’s the Ver&shy;sand</button>",
    );
    visit.refused("wait 'Not sent to Mira' --gone");
    visit.ok("click \"That's the Versand\"");
    visit.heard(&["hit"]);
}

#[test]
fn a_toast_that_has_gone_counts_and_an_item_that_was_taken_back_does_not() {
    let visit = Visit::to(
        "<script>const flash = (holder) => {
            const words = holder.appendChild(Object.assign(document.createElement('li'), { textContent: 'Stored' }));
            fetch('/held').then(() => words.remove());
            setTimeout(() => words.remove(), 2500);
        }</script>
        <button onclick=flash(toasts)>Toast</button><button onclick=flash(items)>Item</button>
        <ul id=toasts role=status></ul><ul id=items></ul>",
    );
    let reply = visit.ok("click Toast --expect Stored");
    reply.says("notes", "came and went");
    assert_eq!(reply["screenshots"].as_array().unwrap().len(), 2);
    visit.refused("click Item --expect Stored");
}
