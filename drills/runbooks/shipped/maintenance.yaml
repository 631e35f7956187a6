format: 1
name: maintenance
title: Isolate, work, restore
description: The steps of a change that names no runbook.
purpose: maintenance
two_confirmations: true
plan:
  title: "Take out {targets}"
before:
  - {kind: task, title: Prechecks, instruction: "Run the prechecks.\n{prechecks}"}
steps:
  - {kind: action, id: isolate, operation: isolate, title: "Take out {targets}"}
  - {kind: task, title: "Work on {targets}", instruction: "Work on {targets}.\n{work}"}
  - {kind: undo, of: isolate, title: "Restore {targets}"}
  - kind: check
    title: Check the success measures
    instruction: "Check that no error counter rises on {targets}, and check these:\n{success_measures}"
    proves: [counters]
  - {kind: wait-stable, title: Wait until throughput is stable}
