"""The binding of pycausal_port, one file per family. Each entry describes a call on `cp`."""

from pycausal_port import InputError

from ...expression import Module
from ...port import Port

port = Port("pycausal_port", rejects=(InputError,), distribution="pycausal-port")
cp = Module("pycausal_port")
