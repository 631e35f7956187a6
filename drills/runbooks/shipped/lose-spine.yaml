format: 1
name: lose-spine
title: Lose a spine
description: Jobs should slow down and live. Afterwards every path through the spine must carry traffic again.
purpose: drill
kinds: [spine, core]
steps:
  - {kind: action, id: fault, operation: isolate, title: "Take out {targets}"}
  - {kind: watch, title: Watch throughput}
  - {kind: undo, of: fault, title: "Restore {targets}"}
  - {kind: wait-stable, title: Wait until throughput is stable}
  - kind: check
    title: Every port is up, at full speed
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
