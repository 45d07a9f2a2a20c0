//! The HTML report, as Chromium shows it.
#![cfg(unix)]

use std::assert_matches;

use chaperon_testkit::{Sandbox, repository, sandbox};
use serde_json::json;

use crate::chromium::Chromium;
use crate::fixture::{hostile_history, output};

const DESKTOP: (u32, u32) = (1200, 1098);
const PHONE: (u32, u32) = (380, 800);

/// Each element's text colour, and the colours behind it, nearest first.
const COLOURS: &str = "[...document.querySelectorAll('body, h1, h2, h3, p, span, dt, dd, td, pre, code')].map(it => {
    const colours = [getComputedStyle(it).color];
    for (; it; it = it.parentElement) colours.push(getComputedStyle(it).backgroundColor);
    return colours.filter(colour => colour.startsWith('rgb(')).slice(0, 2).map(it => it.match(/\\d+/g).map(Number));
})";

fn open(sandbox: &Sandbox, args: &[&str]) -> Chromium {
    output(sandbox, &[args, &["-o", "report.html"]].concat());
    Chromium::open(sandbox, &sandbox.project.join("report.html"))
}

/// The page asked for nothing but itself, and broke no rule of its content security policy.
fn assert_self_contained(browser: &Chromium) {
    let of = |method: &'static str| browser.events.iter().filter(move |event| event["method"] == method);
    let urls = Vec::from_iter(of("Network.requestWillBeSent").map(|event| &event["params"]["request"]["url"]));
    assert_matches!(urls[..], [url] if url.as_str().unwrap().ends_with("/report.html"));
    assert_eq!(of("Log.entryAdded").next(), None);
}

fn assert_fits(browser: &mut Chromium) {
    assert_eq!(browser.evaluate("document.documentElement.scrollWidth - innerWidth"), 0);
}

/// Relative luminance, as WCAG defines it.
fn luminance(colour: [f64; 3]) -> f64 {
    let linear = |value: f64| if value <= 0.04045 { value / 12.92 } else { ((value + 0.055) / 1.055).powf(2.4) };
    colour.into_iter().zip([0.2126, 0.7152, 0.0722]).map(|(value, weight)| linear(value / 255.0) * weight).sum()
}

#[test]
fn the_report_is_whole_and_legible_in_light_dark_and_print() {
    let sandbox = sandbox!();
    let mut browser = open(&sandbox, &["assess", "--demo"]);
    let headings = json!([
        "Timeline of leaks",
        "By host",
        "By project",
        "By route",
        "Rotate first",
        "Attacks and risky actions",
        "Configuration",
        "Skills",
        "Protection",
        "What was covered",
    ]);
    assert_eq!(browser.evaluate("[...document.querySelectorAll('h2')].map(it => it.innerText)"), headings);
    assert_eq!(browser.evaluate("[...document.links].every(it => document.querySelector(it.hash))"), true);
    let drawn = "[...document.querySelectorAll('rect, circle')].filter(it => it.getBoundingClientRect().width > 2)";
    assert!(browser.evaluate(&format!("{drawn}.length")).as_u64().unwrap() > 20);

    for (media, scheme, is_dark) in [("screen", "light", false), ("screen", "dark", true), ("print", "dark", false)] {
        browser.emulate(media, scheme, DESKTOP);
        assert_fits(&mut browser);
        let colours: Vec<[[f64; 3]; 2]> = serde_json::from_value(browser.evaluate(COLOURS)).unwrap();
        assert_eq!(luminance(colours[0][1]) < 0.5, is_dark, "{media} {scheme}");
        for pair in colours {
            let [text, ground] = pair.map(|colour| luminance(colour) + 0.05);
            assert!(text.max(ground) / text.min(ground) >= 4.5, "{media} {scheme}: {pair:?}");
        }
    }
    assert!(browser.capture("Page.printToPDF").starts_with(b"%PDF"));
    browser.emulate("screen", "light", PHONE);
    assert_fits(&mut browser);
    assert_self_contained(&browser);
}

#[test]
fn scanned_text_stays_text() {
    let sandbox = sandbox!();
    hostile_history(&sandbox);
    let mut browser = open(&sandbox, &["assess"]);
    assert_eq!(browser.evaluate("document.querySelectorAll('img, script, [onerror], [href^=http]').length"), 0);
    let text = browser.evaluate("document.body.innerText");
    assert!(text.as_str().unwrap().matches("<img src=x onerror=alert(1)>").count() >= 4, "{text}");
    browser.emulate("screen", "light", PHONE);
    assert_fits(&mut browser);
    assert_self_contained(&browser);
}

#[test]
#[ignore = "rewrites docs/report.png"]
fn take_the_screenshot() {
    let sandbox = sandbox!();
    let mut browser = open(&sandbox, &["assess", "--demo"]);
    browser.emulate("screen", "light", DESKTOP);
    std::fs::write(repository("docs/report.png"), browser.capture("Page.captureScreenshot")).unwrap();
}
