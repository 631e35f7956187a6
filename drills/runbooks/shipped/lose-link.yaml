format: 1
name: lose-link
title: Lose a link
description: Shows that routing moves off one cable, and that the cable comes back clean.
purpose: drill
kinds: [link, optic, panel]
steps:
  - {kind: action, id: fault, operation: isolate, title: "Disable {targets}"}
  - {kind: watch, title: Watch throughput}
  - {kind: undo, of: fault, title: "Enable {targets}"}
  - {kind: wait-stable, title: Wait until throughput is stable}
  - kind: check
    title: The link is up, at full speed
    reading: link-state
    within_s: 120
    instruction: "Check that every port is active, at its full speed and width, on:\n{target_list}"
    proves: [links]
  - kind: check
    title: Every route is back
    reading: routes
    optional: true
    within_s: 120
    instruction: "Check that every route has all its next hops again, on:\n{target_list}"
    proves: [routing]
  - kind: check
    title: Both ends are clean
    reading: port-errors
    instruction: "Check that no error counter rises on either end of:\n{target_list}"
    proves: [counters]
