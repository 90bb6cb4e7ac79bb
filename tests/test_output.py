import errno

import pytest

from analysis.errors import explain
from analysis.output import replacing


def test_a_failed_write_leaves_the_good_file_and_names_it(tmp_path):
    (path := tmp_path / "report.html").write_text("good")
    with pytest.raises(OSError) as failure, replacing(path) as file:
        file.write(b"half")
        raise OSError(errno.ENOSPC, "No space left")
    assert str(explain(failure.value)).startswith(f"{path}: No space left. Free some")
    assert list(tmp_path.iterdir()) == [path] and path.read_text() == "good"


def test_a_private_file_stays_private(tmp_path):
    (path := tmp_path / "report.html").touch(0o600)
    with replacing(path) as file:
        file.write(b"new")
    assert (path.read_text(), path.stat().st_mode & 0o777) == ("new", 0o600)
