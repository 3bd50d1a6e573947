//! The player's buttons and menus.
//!
//! A button either presses its `data-key`, or shows and hides the part that `data-toggle` names.

use maud::{Markup, html};

use crate::replay::Replay;
use crate::text::printable;
use crate::view::race::HELP;

/// The key, name and label of each button under the timeline.
const BUTTONS: [(&str, &str, &str); 10] = [
    ("u", "Previous incident", "‹!"),
    ("e", "List of incidents", "List"),
    ("i", "Next incident", "!›"),
    (",", "One tick back", "‹"),
    (".", "One tick on", "›"),
    ("[", "Slower", "÷2"),
    ("]", "Faster", "×2"),
    ("f", "Follow the chosen car", "Follow"),
    ("c", "Copy a link to this view", "Link"),
    ("h", "More, and the keys", "More"),
];

/// The menu's buttons for the other keys, which a phone does not have.
const MENU_KEYS: [(&str, &str); 12] = [
    ("home", "Start"),
    ("end", "End"),
    ("arrowleft", "5 s back"),
    ("arrowright", "5 s on"),
    ("pageup", "A lap back"),
    ("pagedown", "A lap on"),
    ("j", "Car's previous incident"),
    ("k", "Car's next incident"),
    ("-", "Zoom out"),
    ("+", "Zoom in"),
    ("r", "Reverse"),
    ("0", "Whole track"),
];

const PARTS: [(&str, &str); 7] = [
    ("board", "Leaderboard"),
    ("instruments", "Instruments"),
    ("map", "Small map"),
    ("names", "Names"),
    ("trail", "Trail"),
    ("debug", "Debug data"),
    ("numbers", "Debug numbers"),
];

/// Each kind of incident as JSON spells it, and its name in the filter.
const KINDS: [(&str, &str); 5] = [
    ("contact", "Contacts"),
    ("off", "Off the road"),
    ("pass", "Passes"),
    ("stop", "Pit stops"),
    ("retirement", "Retirements"),
];

pub(super) fn close(part: &str, name: &str) -> Markup {
    html! { button .close data-toggle=(part) aria-label={ "Close " (name) } { "×" } }
}

pub(super) fn incident_list(replay: &Replay) -> Markup {
    html! {
        section #list .panel hidden {
            h2 #count {}
            (close("list", "the list"))
            div #filters {
                select #kind aria-label="Kind" {
                    option value="" { "All kinds" }
                    @for (kind, name) in KINDS { option value=(kind) { (name) } }
                }
                select #of aria-label="Car" {
                    option value="" { "All cars" }
                    @for (entry, label) in replay.header().labels().iter().enumerate() { option value=(entry) { (printable(label)) } }
                }
                select #sort aria-label="Order" { option value="" { "By time" } option value="damage" { "By damage" } }
            }
            div #incidents .scrolls {}
        }
    }
}

pub(super) fn footer() -> Markup {
    html! {
        footer {
            button #play data-key=" " aria-label="Pause or play" { i {} }
            span #speed {}
            div #timeline { i #done {} canvas #marks {} }
            span #time { span #clock {} span #duration {} }
            nav {
                @for (key, name, face) in BUTTONS {
                    button data-key=(key) aria-label=(name) title={ (name) " (" (key.to_uppercase()) ")" } { (face) }
                }
            }
            div #tip .panel hidden {}
        }
    }
}

/// The link that was copied, and the menu with the list of keys.
pub(super) fn dialogs() -> Markup {
    html! {
        section #share .panel.dialog hidden {
            h2 #copied role="status" {}
            (close("share", "the link"))
            input #link readonly aria-label="Link";
        }
        section #help .panel.dialog hidden {
            h2 { "More" }
            (close("help", "the menu"))
            div .scrolls {
                div .menu { @for (part, name) in PARTS { button data-toggle=(part) aria-pressed="true" { (name) } } }
                div .menu { @for (key, name) in MENU_KEYS { button data-key=(key) { (name) } } }
                // The last row is about closing the window.
                dl {
                    dt { "touch" } dd { "tap a car, its name or its row; drag; pinch" }
                    @for (keys, action) in &HELP[..HELP.len() - 1] { dt { (keys) } dd { (action) } }
                    dt { "E" } dd { "the list of incidents" }
                    dt { "C" } dd { "copy a link to this view" }
                }
            }
        }
    }
}
