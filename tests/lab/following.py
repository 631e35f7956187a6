"""A live source on a running product, and the answer that it leads to."""

from lab.processes import wait_for

EVERY_S = 5


class Followed:
    def __init__(self, crew, targets, **source):
        self.operator, self.targets = crew.operator, targets
        self.path = (
            f"live-sources/{crew.admin.post('live-sources/', every_s=EVERY_S, **source)['id']}/"
        )
        self.fabric = self.polled()["fabric"]

    def polled(self, times=1):
        def attempt(source):
            return source["read_at"], source["failed_at"]

        source = (
            self.operator.get(self.path)
            if hasattr(self, "fabric")
            else {"read_at": None, "failed_at": None}
        )
        for _ in range(times):
            before = attempt(source)
            source = wait_for(
                lambda b=before: attempt(now := self.operator.get(self.path)) != b and now,
                pause_s=0.3,
            )
        return source

    def may_i(self):
        return self.operator.get(f"fabrics/{self.fabric}/may-i/", targets=self.targets)["answer"]

    def after_two_polls(self):
        assert self.polled(2)["error"] == ""
        return self.may_i()

    def turns_to(self, answer):
        """Within two polls: the first may have begun before the change."""
        return any(self.polled() and self.may_i() == answer for _ in range(2))
