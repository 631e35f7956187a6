format: 1
name: cordon-host
title: Cordon a host until it is mended
description: Have the plan cordon and empty the hosts. It needs a network team and a server team, who are told first.
purpose: maintenance
kinds: [compute]
two_confirmations: true
before:
  - {kind: handoff, title: Tell the network owners, team: network, message: "{targets} will be cordoned. Check its cables and switch ports."}
  - {kind: handoff, title: Tell the GPU owners, team: server, message: "{targets} will be cordoned. {work}"}
steps:
  - kind: action
    id: mend
    operation: isolate
    connector: manual
    title: "Hand {targets} over for repair"
    instruction: "Check that no job is left on this host. From now on its ports may go down.\n{target_list}"
    undo_instruction: "Check that the host is up, and that all its ports are active.\n{target_list}"
  - {kind: task, title: Mend it, instruction: "Find and mend the fault.\n{target_list}\n{work}", expected_s: 86400}
  - {kind: undo, of: mend, title: "Take {targets} back"}
  - kind: check
    title: No error counter rises
    reading: port-errors
    instruction: "Check that no error counter rises on:\n{target_list}\n{success_measures}"
    proves: [counters]
  - {kind: wait-stable, title: Wait until throughput is stable}
