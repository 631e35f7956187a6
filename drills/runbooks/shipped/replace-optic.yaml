format: 1
name: replace-optic
title: Replace an optic
description: A twin-port optic carries two links, so target the optic's domain where there is one. It needs a written approval.
purpose: maintenance
kinds: [link, optic]
two_confirmations: true
plan:
  title: "Replace the optic or cable of {targets}"
  change_class: cabling
  hypothesis: With the new part the link runs at full speed without errors, and no job is lost while it is out.
  prechecks: The labels at both ends match the plan.
  work: Clean the connector, and replace the part.
  success_measures: The link is active at its full speed and width, and no error counter rises in the soak.
  rollback_steps: Put the old part back, enable the port, and read its state back.
  observe_s: 600
steps:
  - {kind: action, id: isolate, operation: isolate, title: "Disable {targets}"}
  - kind: action
    id: replace
    operation: replace
    connector: manual
    title: Replace the optic
    instruction: "Read the label at both ends first. Clean the connector, and replace the optic of:\n{target_list}"
    expected_s: 1200
  - kind: task
    title: Record the serial numbers
    instruction: "Type the serial numbers from the labels of the old part and the new one.\n{target_list}"
    record: [Old serial number, New serial number]
  - {kind: undo, of: isolate, title: "Enable {targets}"}
  - kind: check
    title: The link is at full speed
    instruction: "Check that this is active at its full speed and width:\n{target_list}"
    proves: [links]
  - {kind: watch, title: Soak}
  - kind: check
    title: No errors in the soak
    instruction: "Check that no error counter has risen since the soak began, on either end of:\n{target_list}"
    proves: [counters]
  - kind: check
    title: Every route is back
    reading: routes
    optional: true
    within_s: 120
    instruction: "Check that the routes are as they were, on:\n{target_list}"
    proves: [routing]
  - {kind: wait-stable, title: Wait until throughput is stable}
