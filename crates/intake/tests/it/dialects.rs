//! One sample of each dialect, with what is read from it and what is refused.

use crate::workspace::*;

pub const SPEC_KIT: &str = r#"# Feature Specification: Lockers

**Feature Branch**: `002-lockers`

### User Story 1 - Collect a parcel (Priority: P1)

**Acceptance Scenarios**:

1. **Given** a stored parcel, **When** its code is typed, **Then** the door opens, **And** the lamp says "When done, shut".
2. **Given** three wrong codes, **Then** the keypad locks.

## Requirements

- **FR-001**: The locker MUST open its door for the right code of a `__slot__`, in a café too.
- **FR-002**: The keypad MUST lock after wrong codes:
  - three in a row
  - ten in a day
- ~~**FR-003**: The locker MUST sing.~~
- **FR-004**: (Later) It MUST keep parcels for [NEEDS CLARIFICATION: how long?] days.
<!-- - **FR-005**: It MUST be a comment. -->

## Success Criteria

- **SC-001**: Nine parcels in ten are collected.
"#;

pub const OPENSPEC: &str = "# lockers Specification

## Requirements

### Requirement: Door
The locker SHALL open its door for the right code.

Couriers asked for this.

#### Scenario: Right code
- **GIVEN** these parcels:
  - a small one
  - a large one
- **WHEN** the code is typed
- **THEN** the door opens

### Requirement: Lamp
The lamp SHALL light while the door is open.

#### Scenario: Open
**WHEN** the door opens
**THEN** the lamp lights
";

pub const KIRO: &str = "# Requirements Document

### Requirement 1

**User Story:** As a courier, I want to store parcels, so that I can drive on.

#### Acceptance Criteria

1. WHEN a parcel is scanned THEN the system SHALL open a free door
2. WHILE the power is off, THE Locker SHALL stay shut
3. THE Locker SHALL log each opening

### Requirement 2: Lamp

**Priority**: High

2.1. If the door is open, then the lamp shall light
2.2. WHERE a sensor is fitted THE Lamp SHALL dim by day
";

pub const GHERKIN: &str = r#"Feature: Lockers
  Background:
    Given a locker

  Scenario: Empty
    Then no lamp is lit

  @safety
  Rule: Heavy parcels are refused
    Scenario Outline: Weighing
      Given a label
        """
        fragile
        """
      When a parcel of <grams> is stored
      Then it is <result>
      Examples:
        | grams | result   |
        | 2001  | out\|off |
"#;

pub const RFC: &str = "# Locker protocol

The key words MUST, SHOULD and MAY are to be interpreted as described in RFC 2119.

## 2. Codes

A code has six digits. It MUST NOT be reused, e.g. Monday's on Tuesday. The field `MUST. Be` is a name.
A client MAY send one of:

- `open`
- `close`
";

pub const LIST: &str = "# Product requirements

## Goals

- Fewer missed deliveries.

## 3. Features

- **Reminders**: mail after two days
- Returns
  - by label
  - by code

### Out of scope

- Cooling
";

#[test]
fn spec_kit() {
    let workspace = Workspace::of("specs/002-lockers/spec.md", SPEC_KIT);
    insta::assert_snapshot!(workspace.outline(), @r"
    LOCKERS-FR-001 (FR-001) The locker MUST open its door for the right code of a `__slot__`, in a café too
      = The locker MUST open its door for the right code of a `__slot__`, in a café too.
    LOCKERS-FR-002 (FR-002) The keypad MUST lock after wrong codes: three in a row; ten in a day
      = The keypad MUST lock after wrong codes: three in a row; ten in a day
    LOCKERS-FR-004 (FR-004) (Later) It MUST keep parcels for [NEEDS CLARIFICATION: how long?] days
      = (Later) It MUST keep parcels for [NEEDS CLARIFICATION: how long?] days.
      ? how long?
    ");
    let scenarios = &workspace.1[0].scenarios;
    let told = scenarios.iter().map(|one| format!("{} {} {}", one.number, one.steps.len(), one.proves[0]));
    assert!(told.eq(["1.1 4 LOCKERS-FR-001", "1.2 2 LOCKERS-FR-002"]), "{scenarios:?}");
    check_refusals(
        "spec.md",
        SPEC_KIT,
        &[("FR-002", "fr-001", 15, "lines 14 and 15"), ("comment. -->", "", 20, "never closed")],
    );
}

#[test]
fn openspec() {
    insta::assert_snapshot!(Workspace::of("spec.md", OPENSPEC).outline(), @r"
    LOCKERS-DOOR (Door) Door
      = The locker SHALL open its door for the right code.
      > Given these parcels: a small one; a large one / When the code is typed / Then the door opens
    LOCKERS-LAMP (Lamp) Lamp
      = The lamp SHALL light while the door is open.
      > When the door opens / Then the lamp lights
    ");
    let cases = [
        ("Requirement: Lamp", "Requirment: Lamp", 17, "not quite"),
        ("Scenario: Open", "Scenario Open", 20, "not quite"),
        ("Requirement: Lamp", "Requirement: door", 17, "twice"),
        ("Couriers", "```\nCouriers", 8, "never closed"),
    ];
    check_refusals("spec.md", OPENSPEC, &cases);
}

#[test]
fn kiro() {
    insta::assert_snapshot!(Workspace::of(".kiro/specs/lockers/requirements.md", KIRO).outline(), @r"
    LOCKERS-1 (1) Store parcels
      = WHEN a parcel is scanned THEN the system SHALL open a free door
      = WHILE the power is off, THE Locker SHALL stay shut
      = THE Locker SHALL log each opening
      > When a parcel is scanned / Then the system SHALL open a free door
      > Given the power is off / Then THE Locker SHALL stay shut
      > Then THE Locker SHALL log each opening
    LOCKERS-2 (2) Lamp
      = If the door is open, then the lamp shall light
      = WHERE a sensor is fitted THE Lamp SHALL dim by day
      > When the door is open / Then the lamp shall light
      > Given a sensor is fitted / Then THE Lamp SHALL dim by day
    ");
}

#[test]
fn gherkin() {
    insta::assert_snapshot!(Workspace::of("a.feature", GHERKIN).outline(), @r#"
    LOCKERS-HEAVY-PARCELS-ARE-REFUSED (Heavy parcels are refused) Heavy parcels are refused
      = Heavy parcels are refused
      > Given a locker / And a label “fragile” / When a parcel of <grams> is stored / Then it is <result> / And this holds for each of these examples [["grams", "result"], ["2001", "out|off"]]
    REQ-LOCKERS (Lockers) Lockers
      = Lockers
      > Given a locker / Then no lamp is lit
    "#);
    let cases = [
        ("Given a label", "Gven a label", 11, "remark"),
        ("Then no", "then no", 6, "remark"),
        ("Then it is", "then it is", 16, "not Gherkin"),
        ("off |", "off | more |", 18, "more cells"),
    ];
    check_refusals("a.feature", GHERKIN, &cases);
    let german = "# language: de \nFunktionalität: Tür\n  Szenario: Auf\n    Wenn ich ziehe\n    Dann geht sie auf\n";
    assert!(Workspace::of("stdin:1", german).outline().ends_with("When ich ziehe / Then geht sie auf"));
}

#[test]
fn normative_prose() {
    let workspace = Workspace::of("protocol.md", RFC);
    insta::assert_snapshot!(workspace.outline(), @r"
    PROTOCOL-001 (-) It MUST NOT be reused, e.g. Monday's on Tuesday
      = It MUST NOT be reused, e.g. Monday's on Tuesday.
    PROTOCOL-002 (-) A client MAY send one of: `open`; `close`
      = A client MAY send one of: `open`; `close`
    ");
    assert!(workspace.requirement("PROTOCOL-001").problem.contains("A code has six digits."));
}

#[test]
fn a_colon_takes_the_paragraphs_that_it_announces() {
    let text = "# Set\n\nREQUIRED parameters:\n\nA name.\n\nA value.\n\nOPTIONAL parameters:\n\nA remark.\n\n# Get\n\nIt reads.\n";
    let knowledge = Workspace::of("api.md", text).knowledge();
    let clauses: Vec<_> = knowledge.requirements.values().map(|one| one.clauses[0].text.as_str()).collect();
    assert_eq!(clauses, ["REQUIRED parameters: A name. A value.", "OPTIONAL parameters: A remark."]);
}

#[test]
fn the_list_of_a_prd() {
    insta::assert_snapshot!(Workspace::of("prd.md", LIST).outline(), @r"
    PRD-001 (-) Reminders
      = Reminders: mail after two days
    PRD-002 (-) Returns
      = Returns: by label; by code
    ");
}

#[test]
fn a_demand_that_is_left_out_is_a_warning_at_its_line() {
    let text = edited(SPEC_KIT, "**SC-001**: Nine", "**NFR-001**: It MUST be so that nine");
    let (_, warnings) = Workspace::default().import(&[("spec.md", &text)]).unwrap();
    assert!(
        matches!(&lines_and_messages(&warnings)[..], [(24, message)] if message.contains("key word")),
        "{warnings}"
    );
}
