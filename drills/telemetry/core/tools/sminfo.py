"""sminfo, once or once for each subnet manager."""

import re

from drills.telemetry.core.tools.report import ToolReport
from topology.core.formats.infiniband.managers import MANAGER, STATES
from topology.core.spellings import full_guid

SIGNATURE = re.compile(r"sminfo: (?:sm lid|iberror)")
KNOWN = re.compile("sminfo: iberror")


def read(text: str, report: ToolReport) -> None:
    managers = {}
    for lid, guid, priority, state in MANAGER.findall(text):
        if int(guid, 16) and int(lid):
            managers[full_guid(guid)] = (int(state), int(priority))
        else:
            report.find(
                "sm-unreachable",
                "error",
                "The answer has LID 0: this host has not joined a subnet.",
            )
    if "iberror" in text and not managers:
        report.find("sm-unreachable", "error", "No subnet manager answered this host.")
    elif "iberror" in text:
        report.find(
            "sm-query-failed", "gap", "One of the subnet managers that were asked did not answer."
        )
    if text.count("sminfo: sm lid") > len(MANAGER.findall(text)):
        report.find("row-unreadable", "gap", "An answer is unfinished or garbled.")
    judge_managers(managers, report, whole_subnet=False)


def judge_managers(
    managers: dict[str, tuple[int, int]], report: ToolReport, *, whole_subnet: bool
) -> None:
    """`managers` gives the state and the priority of each, by its GUID."""
    roles = {guid: STATES.get(state, "unknown") for guid, (state, _) in managers.items()}
    masters = [guid for guid, role in roles.items() if role == "master"]
    report.summary |= {
        "masters": len(masters),
        "standbys": list(roles.values()).count("standby"),
        "managers": [
            {"guid": guid, "state": roles[guid], "priority": managers[guid][1]} for guid in managers
        ],
    }
    if len(masters) > 1:
        report.find(
            "sm-several-masters",
            "error",
            f"{len(masters)} subnet managers are master: {', '.join(masters)}.",
        )
    elif not masters and (whole_subnet or len(managers) > 1):
        report.find("sm-no-master", "error", "None of the subnet managers is master.")
    elif not masters:
        report.find(
            "sm-master-not-seen",
            "gap",
            "No master is in this output. Run sminfo with no LID to ask for it.",
        )
