format: 1
name: lose-leaf
title: Lose a leaf
description: With one NIC a GPU this kills the jobs on its hosts. Name a sacrificial job, or empty the hosts.
purpose: drill
kinds: [leaf]
steps:
  - kind: handoff
    title: Tell the scheduler's team
    team: scheduler
    message: "{targets} will now go down. Place no new work on {hosts}."
    expected_s: 600
  - {kind: action, id: fault, operation: isolate, title: "Take out {targets}"}
  - {kind: watch, title: Watch throughput}
  - {kind: undo, of: fault, title: "Restore {targets}"}
  - kind: task
    title: Restart the sacrificial job
    instruction: "Restart the sacrificial job from its checkpoint, on {hosts}."
    expected_s: 900
  - {kind: wait-stable, title: Wait until throughput is stable}
  - kind: check
    title: Ranks are on their own rails
    instruction: "Check on {hosts} that each rank uses the adapter next to its GPU, and that none fell back to TCP."
    proves: [affinity]
