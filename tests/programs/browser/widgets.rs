//! Controls that pages draw themselves. `make test-apps` tries the real libraries.

use super::Visit;

#[test]
fn a_form_works_whatever_its_fields_are_called() {
    let visit = Visit::to(
        "<form onsubmit='return false' id=f style=overflow:auto><p>Plain <button data-tell=hit>Filter</button></form><p>After</p><script>
        const names = [];
        for (const name in f) names.push(name);
        const form = f;
        for (const name of [...names, 'labels', 'editContext'])
            Element.prototype.append.call(form, Object.assign(document.createElement('input'), { type: 'hidden', name }));
        </script>",
    );
    visit.ok("click Filter --expect After --expect-count css:form=1");
    visit.heard(&["hit"]);
    visit.ok("shot form:");
    visit.ok("inspect --explain").lacks("unexamined", "layout");
}

#[test]
fn words_lead_to_the_control_or_the_shape_that_they_belong_to() {
    let visit = Visit::to("");
    for page in [
        "<label style=cursor:pointer><input type=checkbox onchange=tell('hit')><span>Go</span></label>",
        "<p><button role=switch aria-labelledby=w data-tell=hit style=padding:9px></button><span id=w style=cursor:pointer>Go</span>",
        "<svg><g><rect width=99 height=40 data-tell=hit /><text y=20 fill=red pointer-events=none>Go</text></g></svg>",
        "<svg><g><g><text y=20>Go</text></g><rect width=99 height=40 fill=none pointer-events=all data-tell=hit /></g></svg>",
        "<div role=checkbox aria-label=Go data-tell=hit style=display:grid;width:20px;height:20px;background:red><input type=checkbox aria-label=Go style=margin:0;width:100%;height:100%></div>",
        "<button>Go</button><ul role=menu style='position:absolute;z-index:1'><li role=menuitem data-tell=hit>Go</ul>",
        "<div style='width:300px;overflow:auto'><div style=display:flex;width:1200px><b style='position:sticky;left:0;width:180px;background:red'>A</b>
         <i style=width:400px></i><button data-tell=hit>Go</button><i style=flex:1></i><b style='position:sticky;right:0;width:60px;background:red'>B</b></div></div>",
    ] {
        visit.show(page);
        visit.ok("click Go");
        visit.heard(&["hit"]);
    }
}

#[test]
fn a_row_of_a_virtual_list_is_scrolled_to_and_a_search_in_vain_leaves_the_list_as_it_was() {
    let visit = Visit::to(
        "<div id=pane style='height:200px;overflow:auto'><div id=rows style='height:4000px;position:relative'></div></div><script>
        pane.onscroll = () => {
            const first = Math.floor(pane.scrollTop / 20);
            const row = (n) => `<div data-tell=${n} style='position:absolute;top:${n * 20}px'>Row ${n}</div>`;
            rows.innerHTML = Array.from({ length: Math.min(12, 200 - first) }, (_, n) => row(first + n)).join('');
        };
        pane.onscroll()</script>",
    );
    visit.ok("click 'Row 150' --timeout 60");
    visit.ok("click 'Row 7' --timeout 60");
    visit.heard(&["150", "7"]);
    visit.refused("click 'Row 900'");
    visit.ok("wait 'Row 7'");
}

#[test]
fn select_chooses_from_a_drawn_list_and_presses_nothing_else() {
    let visit = Visit::to(
        "<p>Birch</p><button data-tell=cancelled>Cancel plan</button>
        <div><p>Tree</p><input role=combobox readonly onclick='popup.hidden = false'></div>
        <div id=popup hidden onclick='tell(event.target.textContent); popup.hidden = true'>
        <div role=listbox style=height:0;overflow:hidden><div role=option>Birch</div></div><div>Birch bark</div><div>Birch</div></div>",
    );
    visit
        .refused("select plan Yearly")
        .says("error", "is no list");
    visit.ok("select Tree Birch");
    visit
        .refused("select Tree Oak")
        .says("hint", "It offers: Birch bark, Birch.");
    visit.heard(&["Birch"]);
}

#[test]
fn a_native_list_that_is_hidden_behind_a_drawn_one_is_chosen_from_through_that() {
    let visit = Visit::to(
        "<label for=native>Tree</label><select id=native style='position:absolute;clip:rect(0 0 0 0)'></select>
        <span><span role=combobox onclick='popup.hidden = false'>None</span></span>
        <ul id=popup role=listbox hidden><li role=option data-tell=oak>Oak</ul>",
    );
    visit.ok("select Tree Oak");
    visit.heard(&["oak"]);
}

#[test]
fn a_drawn_slider_goes_as_near_as_its_steps_allow() {
    let visit = Visit::to(
        "<div role=slider tabindex=0 aria-label=Volume aria-valuenow=20 style='width:20px;height:20px;background:red'
        onkeydown='this.ariaValueNow = +this.ariaValueNow + ({ ArrowRight: 5, ArrowLeft: -5 }[event.key] ?? 0)'></div>
        <p style='position:relative;width:20px;height:20px;background:red'>
        <input type=range aria-label=Bass value=3 onkeyup=tell(value) style='position:absolute;clip:rect(0 0 0 0)'>",
    );
    assert!(visit.ok("type Volume 45 --expect-value Volume=45")["value"].is_null());
    assert_eq!(visit.ok("type Volume 11")["value"], "10");
    visit.refused("type Volume loud");
    visit.ok("type Bass 5");
    visit.heard(&["4", "5"]);
}

#[test]
fn a_date_is_typed_into_its_parts_in_their_own_order() {
    let part = |unit: &str| {
        format!(
            "<span role=spinbutton tabindex=0 aria-label='{unit}, Arrival' style=padding:4px>-</span>"
        )
    };
    let visit = Visit::to(&format!(
        "<div role=group aria-label=Arrival onkeypress=\"event.target.textContent = event.target.textContent.replace('-', '') + event.key\">{}</div>",
        ["Day", "Month", "Year"].map(part).join(".")
    ));
    assert!(visit.ok("type Arrival 2031-04-09 --expect 09.04.2031")["value"].is_null());
}

#[test]
fn an_editor_that_holds_other_than_was_typed_says_so() {
    let visit = Visit::to(
        "<div contenteditable aria-label=Code style=white-space:pre
        onkeyup=\"event.key === 'Enter' && document.execCommand('insertText', false, '  ')\">old</div>
        <label for=b>Body</label><textarea id=b hidden></textarea><div><iframe srcdoc='<body contenteditable><p>old'></iframe></div>
        <div id=drawn aria-label=Drawn>old</div><script>
        drawn.editContext = new EditContext({ text: 'old' });
        drawn.editContext.ontextupdate = () => drawn.textContent = drawn.editContext.text;
        drawn.onkeydown = ({ ctrlKey, key }) => { if (ctrlKey && key === 'a') drawn.editContext.updateSelection(0, 3) }</script>",
    );
    visit.ok("type Body Hello --expect Hello");
    assert_eq!(visit.ok("type Code 'a\nb'")["value"], "a\n  b");
    assert!(visit.ok("type Drawn new --expect-value Drawn=new")["value"].is_null());
}

#[test]
fn a_drag_holds_the_item_for_as_long_as_the_page_asks() {
    for viewport in ["desktop", "mobile"] {
        let visit = Visit::to(
            "<p id=item style=touch-action:none>Wash</p><p style=margin-top:99px>Done</p><script>
            let hold, isLifted;
            item.onpointerdown = () => hold = setTimeout(() => isLifted = true, 700);
            onpointermove = () => clearTimeout(hold);
            onpointerup = ({ x, y }) => isLifted && tell(document.elementFromPoint(x, y).textContent)</script>",
        );
        visit.ok(&format!("viewport {viewport}"));
        visit.ok("drag Wash Done");
        visit.heard(&["Done"]);
    }
}

#[test]
fn a_field_with_no_label_is_named_by_the_words_before_it_or_in_it() {
    let visit = Visit::to(
        "<label>Note</label><br><div><input id=note></div><p>Elsewhere</p><p>Between</p><textarea id=sql>SELECT * FROM books</textarea>
        <a href=/next>Guide</a> <a href=/next>Guide</a>",
    );
    visit.site.page("/next", "<p>Arrived");
    visit.ok("type Note one --expect-value css:#note=one");
    visit.ok("type 'SELECT *' two --expect-value css:#sql=two");
    visit
        .refused("type Elsewhere three")
        .says("error", "takes no text");
    visit.ok("click Guide --expect Arrived");
}

#[test]
fn a_tap_on_words_never_leads_to_typing_in_the_field_beside_them() {
    let visit = Visit::to(
        "<input aria-label=First style=display:block><div style=font-size:9px>Year<p>More</div>",
    );
    visit.ok("viewport mobile");
    visit.refused("type Year 7");
    visit.ok("wait Year --expect-value First=");
}

#[test]
fn a_tap_waits_for_a_page_that_is_gliding() {
    let rows: String = (0..99)
        .map(|n| format!("<p data-tell={n}>Row {n}</p>"))
        .collect();
    let visit = Visit::to(&format!(
        "<button onclick='glide(performance.now())' style=position:fixed>Go</button>{rows}<script>
        function glide(began) {{
            scrollBy(0, 8);
            if (performance.now() - began < 700) requestAnimationFrame(() => glide(began));
        }}</script>"
    ));
    visit.ok("viewport mobile");
    visit.ok("click Go --no-settle");
    visit.ok("click 'Row 20'");
    visit.heard(&["20"]);
}

#[test]
fn a_mask_that_moves_its_caret_late_gets_its_keys_in_order() {
    // A move that is still due comes at the worst moment: just before the text is deleted.
    let visit = Visit::to(
        "<input id=phone aria-label=Phone><script>
        let timer = null;
        function moveCaret() { timer = null; phone.setSelectionRange(99, 99) }
        phone.oninput = () => {
          phone.setSelectionRange(0, 0);
          clearTimeout(timer);
          timer = setTimeout(moveCaret, 40);
        };
        phone.onkeydown = ({ key }) => { if (key == 'Backspace' && timer) moveCaret() };
        </script>",
    );
    visit.ok("type Phone 1234567 --expect-value Phone=1234567");
}
