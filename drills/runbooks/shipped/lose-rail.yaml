format: 1
name: lose-rail
title: Lose a rail
description: Every host loses one port, so only sacrificial jobs may run anywhere on the fabric.
purpose: drill
kinds: [rail]
steps:
  - kind: handoff
    title: Tell the scheduler's team
    team: scheduler
    message: "{targets} will now go down, and every host loses a port. Start no new work."
    expected_s: 600
  - {kind: decision, title: Decide whether to begin, question: "Only sacrificial jobs are running. Take out {targets}?"}
  - {kind: action, id: fault, operation: isolate, title: "Take out {targets}"}
  - {kind: watch, title: Watch throughput}
  - {kind: undo, of: fault, title: "Restore {targets}"}
  - {kind: wait-stable, title: Wait until throughput is stable}
  - kind: check
    title: Ranks use the rail again
    instruction: Check that the adapters on this rail carry their share of the traffic again.
    proves: [affinity]
