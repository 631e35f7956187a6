format: 1
name: lose-power-feed
title: Lose a power feed
description: Whatever has a second feed should not notice. A device that goes dark unexpectedly is miswired.
purpose: drill
kinds: [power, ups]
steps:
  - kind: handoff
    title: Tell the platform team
    team: platform
    message: "{targets} will now be switched off. Confirm that the other feeds can carry the load."
    expected_s: 900
  - kind: action
    id: fault
    operation: isolate
    title: "Switch off {targets}"
    instruction: "Switch off:\n{target_list}"
    undo_instruction: "Switch on, and read each supply's state back:\n{target_list}"
  - kind: check
    title: Only the predicted devices went dark
    instruction: Compare the devices that are down with the plan's blast radius.
  - {kind: watch, title: Watch throughput}
  - {kind: undo, of: fault, title: "Switch on {targets}"}
  - {kind: wait-stable, title: Wait until throughput is stable}
