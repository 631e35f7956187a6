from drills.runbooks.drivers.kubernetes.driver import KubernetesDriver

__all__ = ["KubernetesDriver"]
