from tests.topology.core.formats.captures import FACTORY_NAME, rail_lab, read_text, roles


def with_hosts(lab, *descriptions):
    for description in descriptions:
        lab.cable(lab.chip(description), lab["leaf1-1"])
    return lab.read()


def test_names_tell_storage_and_management():
    found = roles(with_hosts(rail_lab(rails=1), "oss01 ib0", "login1 ib0", "cross01 ib0"))
    assert [found[name] for name in ("oss01", "login1", "cross01")] == [
        "storage",
        "management",
        "compute",
    ]


def test_an_odd_host_with_one_port_is_not_compute():
    reading = with_hosts(rail_lab(rails=4), "tango ib0", FACTORY_NAME)
    assert len(reading.fabric.hosts) == 8
    assert any("tango" in sentence for sentence in reading.inferences)
    assert "losing them is not counted" in reading.warnings[0]


def test_a_compute_host_that_lost_ports_still_counts_and_is_pointed_out():
    reading = with_hosts(rail_lab(rails=4), "gpu99 mlx5_0")
    assert "gpu99" in reading.fabric.hosts
    assert "gpu99" in reading.warnings[0]


def test_a_large_partition_of_small_hosts_is_compute():
    assert (
        len(with_hosts(rail_lab(), *(f"cpu{number} ib0" for number in range(10))).fabric.hosts)
        == 18
    )


def test_a_word_in_every_name_is_not_a_role():
    assert len(read_text(rail_lab().ibnetdiscover().replace("gpu", "vast-")).fabric.hosts) == 8


def test_ufm_hosts_are_subnet_managers_and_that_is_said():
    reading = with_hosts(rail_lab(), "ufm1 ib0", "ufm2 ib0")
    assert [instance.device for instance in reading.fabric.services[0].instances] == [
        "ufm1",
        "ufm2",
    ]
    assert "inferred to run on ufm1, ufm2" in reading.inferences[-1]
    assert read_text(rail_lab().ibnetdiscover().replace("gpu", "ufm")).fabric.services == ()
    assert with_hosts(rail_lab(), "ufm1 ib0", "ufm-telemetry ib0").fabric.services == ()


def test_a_plan_with_meaningless_names_is_told_by_its_cabling():
    pairs = ["h1,1,p,1", "h2,1,p,2", "h3,1,q,1", "p,8,x,1", "p,9,y,1", "q,8,x,2", "q,9,y,2"]
    found = roles(read_text("\n".join(["From,From port,To,To port", *pairs])))
    assert [found[name] for name in ("h1", "p", "q", "x", "y")] == [
        "compute",
        "leaf",
        "leaf",
        "spine",
        "spine",
    ]
