"""The Kubernetes driver, against a real kube-apiserver."""

import pytest

from drills.runbooks.core.driver import AlreadyInPlaceError, NotYetError
from drills.runbooks.drivers.kubernetes import KubernetesDriver
from drills.runbooks.models import Connector
from drills.runbooks.services.control import abort
from drills.runbooks.services.scheduler import read_job_list
from fabricops.common.calls import DriverError
from fabricops.common.errors import InputError
from lab.kubernetes import TOKEN_VARIABLE, kubernetes
from lab.servers import http_server
from tests import world
from tests.drills.runbooks.drivers.contract import Bench, DeviceContract
from tests.drills.runbooks.drivers.product import HOSTS, leaf_is_out, start_change
from tests.drills.runbooks.drivers.rigs import applied, configured, hosts, order, recorded, started
from topology.services.engines import engine_of

TWO = hosts("gpu01", "gpu02")
CORDON, LABEL = (
    order("cordon", *TWO),
    order("label", *TWO, key="example.com/fabric", value="degraded"),
)


@pytest.fixture(scope="module")
def server():
    with started(kubernetes([])) as running:
        yield running


@pytest.fixture
def cluster(server, monkeypatch):
    monkeypatch.setenv(TOKEN_VARIABLE, server.environment[TOKEN_VARIABLE])
    server.admin.delete("/api/v1/nodes").raise_for_status()
    server.remove_pods()
    for name in HOSTS:
        server.add_node(name)
    return server


@pytest.fixture
def driver(cluster):
    return configured(KubernetesDriver, **cluster.settings)


def cordoned(cluster):
    return {name for name in HOSTS if cluster.node(name)["spec"].get("unschedulable")}


def metadata(cluster, part):
    return {name: found for name in HOSTS if (found := cluster.node(name)["metadata"].get(part))}


def set_cordon(cluster, name, value=True):
    cluster.patch(name, {"spec": {"unschedulable": value}})


class TestCordon(DeviceContract):
    @pytest.fixture
    def bench(self, cluster, driver):
        return Bench(
            lambda: driver,
            CORDON,
            lambda: bool(cordoned(cluster) or metadata(cluster, "annotations")),
        )


class TestLabel(DeviceContract):
    @pytest.fixture
    def bench(self, cluster, driver):
        return Bench(lambda: driver, LABEL, lambda: bool(metadata(cluster, "labels")))


def test_a_cordon_set_between_the_read_and_the_write_is_not_taken_over(
    cluster, driver, monkeypatch
):
    sent, read = recorded(driver, CORDON), driver._get

    def read_and_be_overtaken(name, deadline):
        node = read(name, deadline)
        set_cordon(cluster, "gpu02")
        return node

    with monkeypatch.context() as patch:
        patch.setattr(driver, "_get", read_and_be_overtaken)
        driver.apply(sent)
    assert set(metadata(cluster, "annotations")) == {"gpu01"}
    driver.undo(sent)
    assert cordoned(cluster) == {"gpu02"}


def test_a_cordon_that_someone_lifted_and_set_again_is_theirs(cluster, driver):
    sent = applied(driver, CORDON)
    set_cordon(cluster, "gpu02", None)
    assert driver.probe(sent).state == "partial"
    set_cordon(cluster, "gpu02")
    driver.undo(sent)
    assert (cordoned(cluster), metadata(cluster, "annotations")) == ({"gpu02"}, {})
    assert driver.probe(sent)[:2] == (
        "absent",
        "No node bears this action's mark. Set by someone else, and left alone: gpu02.",
    )


def test_other_writes_to_a_node_leave_the_cordon_ours(cluster, driver):
    sent = applied(driver, CORDON)
    taint = {"key": "node.kubernetes.io/unschedulable", "effect": "NoSchedule"}
    cluster.patch("gpu01", {"spec": {"taints": [taint]}, "metadata": {"labels": {"team": "a"}}})
    driver.undo(sent)
    assert (cordoned(cluster), metadata(cluster, "labels")) == (set(), {"gpu01": {"team": "a"}})


def test_it_says_so_if_every_node_was_already_cordoned(cluster, driver):
    set_cordon(cluster, "gpu01")
    with pytest.raises(AlreadyInPlaceError):
        driver.snapshot(order("cordon", *hosts("gpu01")))


def test_a_cordon_is_in_place_only_once_the_pods_have_gone(cluster, driver, monkeypatch):
    monkeypatch.setattr("drills.runbooks.drivers.kubernetes.driver.PAGE_SIZE", 1)
    daemons = {
        "apiVersion": "apps/v1",
        "kind": "DaemonSet",
        "name": "dcgm",
        "uid": "1",
        "controller": True,
    }
    cluster.add_pod("dcgm", "gpu01", ownerReferences=[daemons])
    cluster.add_pod("static", "gpu01", annotations={"kubernetes.io/config.mirror": "1"})
    cluster.add_pod("dns", "gpu01", namespace="kube-system")
    cluster.add_pod("elsewhere", "gpu03")
    cluster.add_pod("train", "gpu01")
    sent = applied(driver, CORDON)
    assert driver.probe(sent).state == "partial"
    assert "Pods still run on gpu01 (default/train)" in driver.probe(sent).detail
    assert (
        configured(KubernetesDriver, **cluster.settings, wait_for_jobs=False).probe(sent).state
        == "applied"
    )
    cluster.set_phase("train", "Succeeded")
    assert driver.probe(sent).state == "applied"


def test_nodes_that_someone_else_cordoned_are_not_empty_until_their_pods_end(cluster, driver):
    set_cordon(cluster, "gpu01")
    cluster.add_pod("train", "gpu01")
    with pytest.raises(NotYetError, match="default/train"):
        driver.snapshot(order("cordon", *hosts("gpu01")))


def test_a_token_that_may_not_list_pods_cordons_nothing_and_can_still_undo(
    cluster, driver, monkeypatch
):
    sent = applied(driver, CORDON)
    monkeypatch.setenv(TOKEN_VARIABLE, cluster.nodes_only_token)
    assert driver.probe(sent).state == "partial"
    driver.undo(sent)
    assert driver.probe(sent).state == "absent"
    with pytest.raises(DriverError, match="needs `list` on `pods`"):
        driver.snapshot(CORDON)


def test_someone_elses_label_is_neither_overwritten_nor_removed(cluster, driver):
    sent = applied(driver, LABEL)
    cluster.patch("gpu02", {"metadata": {"labels": {"example.com/fabric": "dead"}}})
    driver.undo(sent)
    assert metadata(cluster, "labels") == {"gpu02": {"example.com/fabric": "dead"}}
    with pytest.raises(DriverError, match=r"gpu02: It has example.com/fabric=dead"):
        driver.snapshot(LABEL)


def test_an_unknown_node_is_refused_and_a_deleted_one_does_not_block_the_undo(cluster, driver):
    with pytest.raises(DriverError, match="gpu99: Kubernetes has no such node"):
        driver.snapshot(order("cordon", *TWO, *hosts("gpu99")))
    sent = applied(driver, CORDON)
    cluster.admin.delete("/api/v1/nodes/gpu01").raise_for_status()
    driver.undo(sent)
    assert (driver.probe(sent).state, cluster.node("gpu02")["spec"].get("unschedulable")) == (
        "absent",
        None,
    )


def test_a_refused_token_or_an_untrusted_server_is_not_read_as_undone(cluster, driver, monkeypatch):
    sent = applied(driver, CORDON)
    untrusting = configured(KubernetesDriver, **cluster.settings | {"ca_file": ""})
    assert "CERTIFICATE_VERIFY_FAILED" in untrusting.probe(sent).detail
    monkeypatch.setenv(TOKEN_VARIABLE, "expired")
    assert driver.probe(sent).state == "waiting"
    with pytest.raises(DriverError, match="HTTP 401"):
        driver.undo(sent)


@pytest.mark.parametrize("reply", [(404, "No such page"), (200, "<h1>Log in</h1>"), (200, "{}")])
def test_an_answer_that_is_not_the_apis_is_not_read_as_undone(reply):
    with http_server(lambda request: reply) as url:
        assert configured(KubernetesDriver, url=url).probe(CORDON).state == "waiting"


@pytest.mark.parametrize(
    "bad",
    [
        order("cordon", *hosts("gpu01/proxy")),
        order("cordon", *hosts("..")),
        order("label", *TWO, key="", value=""),
    ],
)
def test_a_name_that_kubernetes_would_not_have_is_refused(bad):
    with pytest.raises(InputError, match="in Kubernetes"):
        configured(KubernetesDriver, **KubernetesDriver.presets["service-account"]).describe(bad)


@pytest.mark.parametrize("ending", ["completed", "aborted"])
def test_a_change_cordons_its_hosts_and_releases_only_its_own(
    cluster, people, fabric, time, settings, ending
):
    settings.ENABLED_DRIVERS = ["kubernetes"]
    set_cordon(cluster, "gpu05")
    run = start_change(people, fabric, "kubernetes", cluster.settings)
    world.play_confirming(run, time, people.author, until=leaf_is_out)
    assert cordoned(cluster) == set(HOSTS)
    if ending == "aborted":
        abort(people.author, run)
    world.play_confirming(run, time, people.author)
    assert (run.state, cordoned(cluster), metadata(cluster, "annotations")) == (
        ending,
        {"gpu05"},
        {},
    )


@pytest.fixture
def small_pages(monkeypatch):
    monkeypatch.setattr("drills.runbooks.drivers.kubernetes.driver.PAGE_SIZE", 2)


@pytest.fixture
def poll(cluster, fabric, settings, monkeypatch, small_pages):
    """Reads the cluster with a token that can change nothing, and gives the error."""
    settings.ENABLED_DRIVERS = ["kubernetes"]
    monkeypatch.setenv(TOKEN_VARIABLE, cluster.read_only_token)
    connector = Connector.objects.create(
        name="cluster", driver="kubernetes", settings=cluster.settings, fabric=fabric
    )

    def read():
        read_job_list(Connector.objects.get(pk=connector.pk))
        fabric.refresh_from_db()
        return Connector.objects.get(pk=connector.pk).jobs_error

    return read


def test_every_gpu_pod_that_holds_a_node_is_listed(cluster, driver, small_pages):
    for number in range(1, 6):
        labels = {
            "jobset.sigs.k8s.io/jobset-name": "train",
            "batch.kubernetes.io/job-name": f"train-{number}",
        }
        cluster.add_pod(f"train-{number}", f"gpu0{number}", gpus=8, labels=labels)
    for pod, phase in {
        "train-2": "Running",
        "train-3": "Running",
        "train-4": "Unknown",
        "train-5": "Failed",
    }.items():
        cluster.set_phase(pod, phase)
    # With no kubelet to end it, it stays terminating.
    assert (
        "deletionTimestamp"
        in cluster.admin.delete("/api/v1/namespaces/default/pods/train-3").json()["metadata"]
    )
    cluster.add_pod("queued", "", gpus=8)
    cluster.add_pod("web", "gpu06")
    cluster.add_pod("exporter", "gpu07", "kube-system", gpus=1)
    assert driver.running_jobs() == [("default/train", "default", "gpu01,gpu02,gpu03,gpu04", None)]


def test_a_gpu_pod_protects_its_leaf(cluster, poll, people, fabric, api, time, monkeypatch):
    def may_i(leaf):
        path = f"/api/v1/fabrics/{fabric.pk}/may-i/"
        return api(people.viewer).get(path, {"targets": leaf, "empty_hosts": "true"}).json()

    assert (poll(), may_i("leaf1")["answer"]) == ("", "go")
    cluster.add_pod("train", "gpu03", gpus=8)
    assert (poll(), may_i("leaf1")["answer"], may_i("leaf2")["answer"]) == ("", "no-go", "go")
    assert "default/train" in str(may_i("leaf1"))
    with monkeypatch.context() as refused:
        refused.setenv(TOKEN_VARIABLE, cluster.nodes_only_token)
        time.advance(301)
        assert "needs `list` on `pods`" in poll()
        assert (may_i("leaf1")["answer"], may_i("leaf2")["answer"]) == ("no-go", "unknown")
    cluster.set_phase("train", "Succeeded")
    assert (poll(), may_i("leaf1")["answer"]) == ("", "go")


def test_cliques_become_nvlink_domains(cluster, poll, fabric):
    clique = "0b2f6c1e-77aa-4c5d-9e10-5d3c8a41f2b9.1"
    for name in HOSTS[:3]:
        cluster.patch(name, {"metadata": {"labels": {"nvidia.com/gpu.clique": clique}}})
    assert poll() == ""
    assert engine_of(fabric.revision).failures.down([f"nvlink:{clique}"]).devices == set(HOSTS[:3])
    revision = fabric.revision
    cluster.patch("gpu01", {"metadata": {"labels": {"nvidia.com/gpu.clique": None}}})
    assert (poll(), fabric.revision) == ("", revision)
