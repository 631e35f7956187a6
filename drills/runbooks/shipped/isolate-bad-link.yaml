format: 1
name: isolate-bad-link
title: Isolate a bad link until its part arrives
description: The link stays out, and counts against every other change, until it is mended. Give the plan a window of days.
purpose: maintenance
kinds: [link, optic]
two_confirmations: true
steps:
  - {kind: action, id: isolate, operation: isolate, title: "Disable {targets}"}
  - {kind: wait-stable, title: Wait until throughput has settled without it}
  - kind: handoff
    title: Order the part
    team: network
    message: "{targets} is isolated, and waits for a part. Order it."
    expected_s: 14400
  - kind: task
    title: Fit the part
    instruction: "When the part has come, fit it.\n{target_list}\n{work}"
    expected_s: 432000
  - {kind: undo, of: isolate, title: "Enable {targets}"}
  - kind: check
    title: The link is clean
    reading: port-errors
    instruction: "Check that no error counter rises on either end of:\n{target_list}"
    proves: [counters]
  - kind: check
    title: Every route is back
    reading: routes
    optional: true
    within_s: 120
    instruction: "Check that the routes are as they were, on:\n{target_list}"
    proves: [routing]
  - {kind: wait-stable, title: Wait until throughput is stable}
