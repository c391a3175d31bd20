import os
import stat

import pytest

import pycausal_port as cp
from pycausal_port.atomic import write_atomically

OLD, NEW = cp.Graph.from_edges([("â", "b")]), cp.Graph.from_edges([("b", "c")])
FORMS = ["json", "csv", "dot", "gv", "graphml", "dagitty", "png", "svg", "pdf"]
posix = pytest.mark.skipif(os.name != "posix", reason="Windows has no modes, and guards links")


@pytest.mark.parametrize("form", FORMS)
def test_our_own_file_is_replaced_and_no_other(form, tmp_path):
    cp.write_graph(OLD, path := tmp_path / f"g.{form}")
    before = path.read_bytes()
    cp.write_graph(NEW, path)
    assert path.read_bytes() != before
    path.write_bytes(data := b"source,target,age\nweb,1,34\n")
    with pytest.raises(cp.InputError, match=f"g.{form} exists"):
        cp.write_graph(NEW, path)
    assert path.read_bytes() == data and len(list(tmp_path.iterdir())) == 1


@posix
def test_a_file_keeps_its_mode_and_its_link(tmp_path):
    (path := tmp_path / "private").touch(0o600)
    (link := tmp_path / "link").symlink_to(path)
    write_atomically(link, "new")
    assert link.is_symlink() and path.read_text() == "new"
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
