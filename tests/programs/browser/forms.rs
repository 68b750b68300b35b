//! `fill`, `read`, held keys, drags to a point, and expectations by pattern and by state.

use super::Visit;
use crate::support::World;

const ORDER: &str = r#"<form onsubmit="event.preventDefault(); tell(new URLSearchParams(new FormData(this)))">
<p><label>Name <input name=name></label> <label>Code <input name=code maxlength=3></label>
<p><label>Price <input name=price oninput="value = value.replace(/^\$?/, '$$')"></label>
<p><label>Country <select name=country onchange="city.value = ''"><option>Peru<option>Portugal</select></label>
<label>City <input name=city></label> <label>Day <input type=date name=day></label>
<p><label><input type=checkbox name=gift style="opacity: 0; position: absolute"> Gift</label>
<label><input type=checkbox name=news checked> News</label>
<label><input type=checkbox onclick="return false"> Stuck</label>
<fieldset><legend>Size</legend><label><input type=radio name=size value=s> Small</label><label><input type=radio name=size value=l> Large</label></fieldset>
<fieldset><legend>Box</legend><label><input type=radio name=box value=s> Small</label><label><input type=radio name=box value=l> Large</label></fieldset>
<p><label>Password <input type=password name=pw></label> <button>Send</button></form>"#;

#[test]
fn fill_sets_each_kind_of_field_in_one_step_and_keeps_no_password() {
    for viewport in ["desktop", "mobile"] {
        let visit = Visit::with(World::new(), ORDER, &format!("--viewport {viewport}"));
        let fields = "Name=a=b Price=5 Country=Portugal City=Faro Day=2031-04-09 Gift=checked News=Unchecked Box=Large Size=Small";
        let reply = visit.ok(&format!("fill {fields} Password=sunflower --enter"));
        assert_eq!(reply["step"], 2);
        reply.says("notes", "Price shows its text as \"$5\"");
        visit.heard(&["name=a%3Db&code=&price=%245&country=Portugal&city=Faro&day=2031-04-09&gift=on&size=s&box=l&pw=sunflower"]);
        let journey = visit.world.ok("crew journey").text("journey");
        assert!(
            journey.contains("City=Faro") && journey.contains("Password={env:SECRET_1}"),
            "{journey}"
        );
        assert_eq!(visit.world.files_holding("sunflower"), "");
    }
}

#[test]
fn fill_names_the_field_that_it_could_not_set() {
    let visit = Visit::with(World::new().with("PW", "plum-tree-4471"), ORDER, "");
    for (fields, error) in [
        ("Name=Ada Colour=Red", "cannot set \"Colour\""),
        ("Code=12345", "cannot set \"Code\": it holds \"123\""),
        ("Country=Spain", "has no option \"Spain\""),
        ("Gift=yes", "cannot set \"Gift\": it is a checkbox"),
        ("Stuck=checked", "cannot set \"Stuck\": a click did not"),
        (
            "City=Faro Country=Portugal",
            "cannot set \"City\": the page reset it",
        ),
        ("Colour=Red Password=sunflower", "cannot set \"Colour\""),
    ] {
        visit
            .exits(1, &format!("fill {fields} --timeout 1"))
            .says("error", error);
    }
    visit.ok("fill --from-env Password=PW --expect-value Password=plum-tree-4471");
    assert_eq!(visit.world.files_holding("sunflower"), "");
    assert_eq!(visit.world.files_holding("plum-tree-4471"), "");
}

#[test]
fn patterns_and_the_enabled_state_are_expected_and_values_are_read() {
    let visit = Visit::to(
        r#"<p>Order <b>#4471</b> is placed</p><p hidden>Invoice #12</p><label>Total <input value="9.50"></label>
        <button disabled id=pay><span>Pay</span></button> <button onclick="pay.disabled = false">Agree</button>"#,
    );
    visit.ok(r"wait --expect-match 'Order #\d{4}\b' --expect-disabled Pay --expect-enabled Agree");
    visit.refused(r"wait --expect-match 'Invoice #\d+'");
    visit
        .refused("wait --expect-enabled Pay")
        .says("error", "it is disabled");
    visit
        .refused("wait --expect-enabled placed")
        .says("error", "no control");
    visit.exits(2, "wait --expect-match 'x*'");
    visit.exits(2, "wait");
    visit.ok("click Agree --expect-enabled Pay");
    assert_eq!(visit.ok(r"read --match '#(\d+)'")["result"], "4471");
    assert_eq!(visit.ok("read Total")["result"], "9.50");
    visit.refused(r"read Total --match '\d{3}'");
}

#[test]
fn a_click_holds_keys_and_a_drag_ends_at_a_point() {
    let visit = Visit::to(
        r#"<button style="position: absolute; left: 100px; top: 100px; width: 40px; height: 40px"
        onclick="tell([event.ctrlKey, event.shiftKey])">Row</button>
        <script>onpointerup = (e) => e.target.localName == "button" || tell([e.clientX, e.clientY])</script>"#,
    );
    visit.ok("click Row --hold Ctrl+shift");
    visit.ok("click Row");
    visit.ok("drag Row --to 300,200");
    visit.ok("drag Row --by -80,50");
    visit.heard(&["true,true", "false,false", "300,200", "40,170"]);
    visit.refused("drag Row --to 5000,1");
}

#[test]
fn what_fill_can_set_can_be_read_and_expected_in_drawn_fields_too() {
    let list = |name: &str, shown: &str| {
        format!("<label for={name}>{name}</label><div>{shown}<input id={name} role=combobox></div>")
    };
    let page = list("Room", "<span>Suite</span>")
        + &list("Meal", "<span class=select-placeholder>Choose</span>")
        + "<label><input type=checkbox checked> Active</label><a href=# class='button disabled'>Deploy</a>";
    let visit = Visit::with(World::new(), &page, "");
    visit.ok("wait --expect-value Room=Suite --expect-value Meal= --expect-disabled Deploy");
    visit.exits(1, "wait --expect-value Room= --timeout 0.1");
    assert_eq!(visit.ok("read Room")["result"], "Suite");
    assert_eq!(visit.ok("read Active")["result"], "checked");
}
