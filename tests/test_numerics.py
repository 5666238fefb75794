import subprocess
import sys

SCRIPT = """
import sys
from sorterd.numerics import import_numpy
import_numpy(), import_numpy()
import numpy, scipy.sparse
assert "numpy.f2py.rules" not in sys.modules
from numpy.testing import assert_equal
assert_equal(numpy.polynomial.Polynomial([1, 2])(3), 7)
"""


def test_what_is_put_off_loads_when_it_is_used():
    done = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
