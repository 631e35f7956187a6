format: 1
name: own-automation
title: Your own automation does each wave
description: A playbook takes each wave with `fabricops wave next`, and gives it back with `fabricops wave done`.
purpose: maintenance
plan:
  title: "Automated work on {targets}"
  work: Run the playbook that the ticket names.
steps:
  - kind: action
    id: isolate
    operation: isolate
    connector: automation
    title: "Hand {targets} to the automation"
    instruction: "This wave waits for `fabricops wave next`. Confirm it here only to do it by hand.\n{target_list}"
  - {kind: undo, of: isolate, title: "Take {targets} back"}
  - kind: check
    title: Every port is up
    reading: link-state
    optional: true
    within_s: 120
    instruction: "Check that every port is active on:\n{target_list}"
  - kind: check
    title: Every route is back
    reading: routes
    optional: true
    within_s: 120
    instruction: "Check that the routes are as they were, on:\n{target_list}"
    proves: [routing]
  - {kind: wait-stable, title: Wait until throughput is stable}
